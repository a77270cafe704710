package grade

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/candyring/candyring/client/internal/roster"
	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/kernel"
)

// A Trial is one test, prepared for one run of a program.
type Trial struct {
	Input     io.Reader // in canonical form
	InputSize int64
	Cases     int
	Answers   []byte // one line for each case
	// LineOf returns the line on which a case starts in the test's own file. Cases count from 0.
	LineOf  func(index int) int
	Lenient bool
}

// TrialOf returns a trial of one case.
func TrialOf(format *judgefile.Format, circle []uint16) Trial {
	input := format.AppendFile(nil, circle)
	solution := new(kernel.Solver).SolveOne(candy.AppendToppedUp(nil, circle), false)
	return Trial{
		Input:     bytes.NewReader(input),
		InputSize: int64(len(input)),
		Cases:     1,
		Answers:   format.AppendAnswer(nil, solution),
		LineOf:    func(int) int { return 1 },
	}
}

// Run runs a program on the trial, once.
func (t Trial) Run(
	ctx context.Context, on *runner.Runner, program roster.Program, limits runner.Limits,
) Result {
	var r Result
	run := runner.Run{
		Command:   program.Command,
		Limits:    limits,
		MaxOutput: 1<<20 + 32*int64(t.Cases),
		Input:     t.Input,
		InputSize: t.InputSize,
	}
	run.Output = func(output io.Reader) {
		comparison := check.Compare(output)
		comparison.Expect(t.Answers, t.LineOf)
		r.Result, _ = comparison.Finish() // If reading fails, so does the run.
	}
	outcome, err := on.Do(ctx, run)
	if err != nil {
		return newResult(check.NotRun, escape.Text(err.Error()))
	}
	r.Usage = &outcome.Usage
	r.ending = outcome.Ending
	r.ownFolder = program.Command.Sandboxed || program.Command.Folder.New
	switch outcome.Ending {
	case runner.Failed:
		r.Verdict = check.RuntimeError
		r.BadExit = !outcome.Crashed
		r.Detail = outcome.Status
		if outcome.ErrorLine != "" {
			r.Detail += "; it said " + escape.QuoteLine(outcome.ErrorLine)
		}
		if strings.Contains(outcome.ErrorLine, "java.lang.OutOfMemoryError") && r.ownFolder {
			r.Verdict = check.MemoryLimit // We chose the size of the heap, to fit the limit.
		}
	case runner.OverThreads:
		r.Verdict = check.RuntimeError
		r.Detail = fmt.Sprintf("more than %d processes and threads", runner.MaxThreads)
	case runner.OverFiles:
		r.Verdict = check.OutputLimit
		r.Detail = fmt.Sprintf("more than %d MB of files", program.Command.Folder.MaxSize>>20)
	case runner.OverWall:
		r.Verdict = check.TimeLimit
		r.Detail = fmt.Sprintf("still running after %v by the clock", limits.Wall())
	case runner.Overran, runner.OverCPU:
		r.Verdict = check.TimeLimit
		r.Detail = fmt.Sprintf("more than %v of CPU time", limits.Time)
	case runner.OverMemory:
		r.Verdict = check.MemoryLimit
		r.Detail = fmt.Sprintf("more than %g MB of memory", float64(limits.Memory)/(1<<20))
	case runner.OverOutput:
		r.Verdict = check.OutputLimit
		r.Detail = fmt.Sprintf("more than %d KB of output", run.MaxOutput>>10)
	}
	if t.Lenient {
		r.Forgive()
	}
	return r
}
