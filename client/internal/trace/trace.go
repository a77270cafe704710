// Package trace shows a game round by round, as the literal simulator plays it.
package trace

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/internal/candy"
)

// A frame is the circle after a round. Round 0 is the start.
type frame struct {
	round        int
	held, passed []int // after the top-up, and before it
	gifts, total int
}

func (f *frame) toppedUp(child int) bool { return f.held[child] != f.passed[child] }

func frames(circle []uint16) iter.Seq[*frame] {
	return func(yield func(*frame) bool) {
		f := &frame{held: candy.Widen(circle), passed: candy.Widen(circle)}
		for yield(f) && !candy.Equal(f.held) {
			candy.Pass(f.held)
			copy(f.passed, f.held)
			f.gifts = candy.TopUp(f.held)
			f.round, f.total = f.round+1, f.total+f.gifts
		}
	}
}

func summary(end candy.Solution) string {
	return fmt.Sprintf("%s in %s; each child ends with %d", console.Count(int(end.Gifts), "gift"), console.Count(int(end.Rounds), "round"), end.Final)
}

// An abridged game shows this many rounds at each end.
const ends = 15

// Table writes a row for each round. Unless all is set, it leaves out the middle of a long game.
func Table(out io.Writer, circle []uint16, all bool) error {
	end, w := candy.Play(circle), bufio.NewWriter(out)
	width := len(strconv.Itoa(max(len(circle), int(slices.Max(circle)))))
	totalWidth := max(len("total"), len(strconv.Itoa(int(end.Gifts))))
	row := func(round string, child func(i int) (int, string), gifts, total string) error {
		var b strings.Builder
		fmt.Fprintf(&b, "%5s |", round)
		for i := range circle {
			n, mark := child(i)
			fmt.Fprintf(&b, " %*d%s", width, n, mark)
		}
		_, err := fmt.Fprintf(w, "%s | %5s  %*s\n", &b, gifts, totalWidth, total)
		return err
	}
	_ = row("round", func(i int) (int, string) { return i + 1, ":" }, "gifts", "total")
	left := int(end.Rounds) - 2*ends
	for f := range frames(circle) {
		if !all && left > ends && f.round > ends && f.round <= ends+left {
			if f.round == ends+1 {
				fmt.Fprintf(w, "  ... %d rounds left out; --all shows them\n", left)
			}
			continue
		}
		err := row(strconv.Itoa(f.round), func(i int) (int, string) {
			if f.toppedUp(i) {
				return f.held[i], "*"
			}
			return f.held[i], " "
		}, strconv.Itoa(f.gifts), strconv.Itoa(f.total))
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(w, "%s (* topped up)\n", summary(end))
	return w.Flush()
}
