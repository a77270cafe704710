// Package traceview shows a game round by round, for candy trace. [Table] is for a terminal,
// [SVG] draws a heat map of children by rounds, and [JSON] is for programs.
// Each plays the game with the literal simulator, and stops when its context ends.
package traceview

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/console"
)

// roundsAtEachEnd is how many rounds a shortened table shows after the start, and before the end.
const roundsAtEachEnd = 15

// Table writes a row for each round. Unless all is set, it leaves out the middle of a long game.
func Table(ctx context.Context, out io.Writer, circle []uint16, all bool) error {
	solution, err := candy.PlayContext(ctx, circle)
	if err != nil {
		return err
	}
	t := table{
		w:          bufio.NewWriter(out),
		countWidth: len(strconv.Itoa(max(len(circle), int(slices.Max(circle))))),
		totalWidth: max(len("total"), len(strconv.Itoa(int(solution.Gifts)))),
	}
	firstHidden := roundsAtEachEnd + 1
	hidden := int(solution.Rounds) - 2*roundsAtEachEnd
	if all || hidden <= roundsAtEachEnd {
		hidden = 0
	}

	t.writeHeader(len(circle))
	for round := range candy.Rounds(ctx, circle) {
		switch {
		case round.Number < firstHidden || round.Number >= firstHidden+hidden:
			if err := t.writeRound(round); err != nil {
				return err
			}
		case round.Number == firstHidden:
			fmt.Fprintf(t.w, "  ... %d rounds left out; --all shows them\n", hidden)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	fmt.Fprintf(t.w, "%s (* topped up)\n", summary(solution))
	return t.w.Flush()
}

type table struct {
	w                      *bufio.Writer
	countWidth, totalWidth int
}

func (t table) writeHeader(children int) {
	fmt.Fprint(t.w, "round |")
	for child := range children {
		fmt.Fprintf(t.w, " %*d:", t.countWidth, child+1)
	}
	fmt.Fprintf(t.w, " | gifts  %*s\n", t.totalWidth, "total")
}

// writeRound returns the error of any earlier write too, because a bufio.Writer keeps it.
func (t table) writeRound(round *candy.Round) error {
	fmt.Fprintf(t.w, "%5d |", round.Number)
	for child, count := range round.Held {
		mark := " "
		if round.ToppedUp(child) {
			mark = "*"
		}
		fmt.Fprintf(t.w, " %*d%s", t.countWidth, count, mark)
	}
	_, err := fmt.Fprintf(t.w, " | %5d  %*d\n", round.Gifts, t.totalWidth, round.Total)
	return err
}

func summary(s candy.Solution) string {
	gifts := console.Count(int(s.Gifts), "gift")
	rounds := console.Count(int(s.Rounds), "round")
	return fmt.Sprintf("%s in %s; each child ends with %d", gifts, rounds, s.Final)
}
