package diagnose

import (
	"testing"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/mistake"
)

func TestABudgetEndsAGameAtOnce(t *testing.T) {
	stopped := make(chan struct{})
	close(stopped)
	for _, b := range []budget{{stop: stopped}, {work: maxWork}} {
		if end, _ := (mistake.Program{}).Play(candy.Judge.Step(22, 99), b.spend); end.Rounds != 1 {
			t.Errorf("%d rounds were played", end.Rounds)
		}
	}
}
