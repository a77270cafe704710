package grader

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
)

// maxOneByOne is the most cases in a test of a program that answers one case a run.
const maxOneByOne = 1000

// runTest runs the program on a test. The contest's statement gives a program one case, but a
// file may hold many. So a program that prints one answer for such a file is run once for each case.
func (j *Judge) runTest(ctx context.Context, lease *runner.Lease, format *judgefile.Format, t Trial) Result {
	r := j.runIn(ctx, lease, t)
	if format.CasesPerTest > 1 || t.Cases == 1 || !hasOneAnswer(r, t) {
		return r
	}
	highest := *r.Usage
	input := bufio.NewReader(t.Input())
	answered := 0 // bytes of the answers
	for answer := range bytes.Lines(t.Answers) {
		if r.Cases > 0 && t.Cases > maxOneByOne {
			return notJudged(fmt.Errorf("the program answers one case a run, and a test may then have at most %d; "+
				"this one has %d, so split it", maxOneByOne, t.Cases))
		}
		children, _ := input.ReadString('\n')
		counts, _ := input.ReadString('\n')
		cases := r.Cases + 1
		r = j.runIn(ctx, lease, Trial{
			Input:     func() io.Reader { return strings.NewReader(children + counts) },
			InputSize: int64(len(children) + len(counts)),
			Cases:     1,
			Answers:   t.Answers[:answered+len(answer)],
			LineOf:    t.LineOf,
			earlier:   t.Answers[:answered],
		})
		r.Cases = cases
		answered += len(answer)
		if r.Usage != nil {
			highest = highest.Max(*r.Usage)
			r.Usage = &highest
		}
		if r.Verdict == check.WrongAnswer && 1 < cases && cases < t.Cases {
			r.Detail += ", and the later ones were not run"
		}
		if r.Verdict != check.Accepted {
			break
		}
	}
	return r
}

// hasOneAnswer reports whether a program ended by itself, and
// printed one number, or the first answer among other text.
func hasOneAnswer(r Result, t Trial) bool {
	if r.Verdict == check.Accepted || !r.Ended() || r.Output.IsCut {
		return false
	}
	first, _, _ := bytes.Cut(t.Answers, []byte("\n"))
	comparison := check.Compare(strings.NewReader(r.Output.Text))
	comparison.Expect(t.Answers[:len(first)+1], t.LineOf)
	alone, _ := comparison.Finish()
	isOneNumber := alone.Answered() && !alone.Reading.ExtraText
	return isOneNumber || alone.Reading.Right && !r.Answered()
}
