package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/judgefile"
)

// A picture shows at most this much of a game, so that its numbers stay legible on a phone.
const (
	maxChildren = 6
	maxRounds   = 9
)

// The measures of a picture, in pixels.
const (
	cellWidth  = 38
	cellHeight = 26
	margin     = 48 // for the round's number on the left, and the gifts on the right
)

// games is the right game, and beside it the contestant's if that is known to differ.
type games struct {
	Pictures []picture
	Notes    []string
}

// A picture has a row for each round, and a column for each child. A darker box holds more candies.
type picture struct {
	Title, Ending string
	Width, Height int
	Boxes         []box
	Labels        []label
}

type box struct {
	X, Y, Width int
	Count       int
	Opacity     string
	Differs     bool // from the other game
}

// Middle is where the count stands.
func (b box) Middle() int { return b.Width/2 + 2 }

type label struct {
	X, Y int
	Text string
}

// A window is the part of both games that is drawn.
type window struct {
	firstChild, children int
	rounds               []int // nil for all
	low, high            int   // of the counts
}

func drawGames(c diagnose.Comparison, format *judgefile.Format, w *words) *games {
	start := c.Right[0].Held
	view := window{children: min(len(start), maxChildren), low: slices.Min(start), high: slices.Max(start)}
	if max(len(c.Right), len(c.Wrong)) > maxRounds {
		view.rounds = []int{0, 1, c.FirstDifference - 1, c.FirstDifference, c.FirstDifference + 1}
		view.rounds = append(view.rounds, len(c.Right)-2, len(c.Right)-1, len(c.Wrong)-1)
	}
	g := new(games)
	if c.Wrong != nil {
		g.Notes = append(g.Notes, view.showFirstDifference(c, w), w.Marked)
	}
	if view.children < len(start) {
		from := view.firstChild + 1
		g.Notes = append(g.Notes, fmt.Sprintf(w.SomeChildren, from, view.firstChild+view.children, len(start)))
	}
	prints := func(states []diagnose.State) string {
		answer := format.AppendAnswer(nil, states[len(states)-1].Solution)
		return fmt.Sprintf(w.Prints, strings.TrimSpace(string(answer)))
	}
	right := view.draw(c.Right, c.Wrong, w.Round, w.Gifts)
	right.Title = w.RightGame
	right.Ending = prints(c.Right)
	g.Pictures = append(g.Pictures, right)
	if c.Wrong != nil {
		wrong := view.draw(c.Wrong, c.Right, w.Round, w.Total)
		wrong.Title = w.YourGame
		wrong.Ending = prints(c.Wrong)
		if c.IsEndless {
			wrong.Ending = w.NeverEnds
		}
		g.Pictures = append(g.Pictures, wrong)
	}
	return g
}

// showFirstDifference moves the window to where the games first differ, and says how they do.
func (v *window) showFirstDifference(c diagnose.Comparison, w *words) string {
	round := c.FirstDifference
	switch {
	case round == len(c.Wrong):
		held := c.Wrong[round-1].Held
		v.reach(slices.IndexFunc(held, func(count int) bool { return count != held[0] }))
		return fmt.Sprintf(w.YoursStops, round-1)
	case round == len(c.Right):
		return fmt.Sprintf(w.RightStops, round-1)
	}
	for child, count := range c.Right[round].Held {
		if count != c.Wrong[round].Held[child] {
			v.reach(child)
			return fmt.Sprintf(w.GamesPart, round)
		}
	}
	return fmt.Sprintf(w.TotalsPart, round)
}

// reach moves the window as far as it must, to show a child.
func (v *window) reach(child int) { v.firstChild = max(0, child-v.children+1) }

func (v *window) draw(states, others []diagnose.State, roundHeading, totalHeading string) picture {
	p := picture{Width: 2*margin + v.children*cellWidth + 8}
	for column := range v.children {
		x := margin + column*cellWidth + cellWidth/2
		p.Labels = append(p.Labels, label{X: x, Text: fmt.Sprint("#", v.firstChild+column+1)})
	}
	p.Labels = append(p.Labels, label{X: p.Width - margin/2 - 2, Text: totalHeading})
	addRow := func(heading string) {
		p.Labels = append(p.Labels, label{margin / 2, p.Height, heading})
		p.Height += cellHeight
	}
	addRow(roundHeading)
	isShown := func(round int) bool { return v.rounds == nil || slices.Contains(v.rounds, round) }
	for round := range states {
		switch {
		case isShown(round):
			p.Boxes = append(p.Boxes, v.boxesOf(states, others, round, p.Height)...)
			addRow(fmt.Sprint(round))
		case isShown(round - 1):
			addRow("⋮")
		}
	}
	return p
}

// boxesOf returns a round's counts, and then its total.
func (v *window) boxesOf(states, others []diagnose.State, round, y int) (boxes []box) {
	state := states[round]
	isAlone := others != nil && round >= len(others)
	other := state
	if round < len(others) {
		other = others[round]
	}
	for column := range v.children {
		child := v.firstChild + column
		count := state.Held[child]
		share := min(1, max(0, float64(count-v.low)/float64(max(1, v.high-v.low))))
		opacity := fmt.Sprintf("%.2f", 0.08+0.4*share)
		differs := isAlone || other.Held[child] != count
		boxes = append(boxes, box{margin + column*cellWidth, y, cellWidth - 4, count, opacity, differs})
	}
	x := margin + v.children*cellWidth + 4
	return append(boxes, box{x, y, margin - 2, int(state.Gifts), "0", other.Gifts != state.Gifts})
}
