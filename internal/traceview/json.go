package traceview

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// JSON writes the whole game as one object. It writes each state as it
// comes, since a game can have gigabytes.
func JSON(ctx context.Context, out io.Writer, circle []uint16) error {
	s, err := candy.PlayContext(ctx, circle)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, `{"gifts":%d,"rounds":%d,"final_candies":%d,"states":[`, s.Gifts, s.Rounds, s.Final)
	var state []byte
	for round := range candy.Rounds(ctx, circle) {
		state = state[:0]
		if round.Number > 0 {
			state = append(state, ',')
		}
		state = append(state, '[')
		for _, count := range round.Held {
			state = judgefile.AppendNumber(state, count, ',')
		}
		state[len(state)-1] = ']'
		if _, err := w.Write(state); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	fmt.Fprintln(w, "]}")
	return w.Flush()
}
