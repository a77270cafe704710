// Package mistake is a catalogue of the ways in which this problem is got
// wrong, each one playable.
package mistake

import (
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Mistake is one wrong way to play.
type Mistake struct {
	Name        string
	Explanation string
	Case        []uint16 // a small one that reveals it, in any format that can

	play func(*game)
}

func (m *Mistake) String() string { return m.Explanation + " (" + m.Name + ")" }

// A Prediction is what a program that makes a mistake does with some cases.
type Prediction struct {
	Output    []byte
	Endless   bool // it never finishes
	Undefined bool // it fails, but there is no telling how
}

// Predict plays the circles with the mistake.
func (m *Mistake) Predict(format judgefile.Format, circles ...[]uint16) (p Prediction) {
	for _, circle := range circles {
		g := game{held: candy.Widen(circle)}
		if m.play(&g); g.endless || g.undefined {
			return Prediction{Endless: g.endless, Undefined: g.undefined}
		}
		p.Output = format.AppendAnswer(p.Output, candy.Solution{Gifts: int32(g.gifts), Rounds: int32(g.rounds), Final: int32(g.held[0])})
	}
	return p
}

// RevealedBy reports whether a program that makes the mistake fails a circle with this solution.
func (m *Mistake) RevealedBy(format judgefile.Format, circle []uint16, right candy.Solution) bool {
	return !slices.Equal(m.Predict(format, circle).Output, format.AppendAnswer(nil, right))
}

// Visible returns the mistakes that some case can reveal in this format.
func Visible(format judgefile.Format) []*Mistake {
	return slices.DeleteFunc(All(), func(m *Mistake) bool { return !m.RevealedBy(format, m.Case, candy.Play(m.Case)) })
}

type game struct {
	held               []int
	gifts, rounds      int
	endless, undefined bool
}

// The longest right game seen within any limits has under 80,000 rounds.
const maxRounds = 200_000

// until plays rounds until the game is over, or is seen never to be.
func (g *game) until(over func(held []int) bool, round func()) {
	var seen []int // Brent's method: a cycle returns to what was held at the last power of two.
	for !over(g.held) {
		if g.endless = g.rounds == maxRounds || slices.Equal(seen, g.held); g.endless {
			return
		}
		if g.rounds&(g.rounds-1) == 0 {
			seen = append(seen[:0], g.held...)
		}
		round()
		g.rounds++
	}
}

// round is a right one.
func (g *game) round() {
	candy.Pass(g.held)
	g.topUp()
}

func (g *game) topUp() { g.gifts += candy.TopUp(g.held) }

// passing plays a game that is right but for how the candies are handed on.
func (g *game) passing(pass func(a []int, n int)) {
	g.until(candy.Equal, func() {
		pass(g.held, len(g.held))
		g.topUp()
	})
}
