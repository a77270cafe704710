package grader

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Trial is one test, prepared for one run of a program.
type Trial struct {
	Input     func() io.Reader // returns the input from its start, in canonical form
	InputSize int64
	Cases     int
	Answers   []byte // one line for each case
	// LineOf returns the line on which a case starts in the test's own file. Cases count from 0.
	LineOf func(index int) int

	earlier []byte // the first of the Answers, which earlier runs have given
}

// oneALine returns the trial with each number on a line of its own.
func (t Trial) oneALine() Trial {
	input, _ := io.ReadAll(t.Input())
	input = bytes.ReplaceAll(input, []byte(" "), []byte("\n"))
	t.Input = func() io.Reader { return bytes.NewReader(input) }
	return t
}

// TrialOf returns a trial of some cases.
func TrialOf(format *judgefile.Format, circles ...[]uint16) Trial {
	file := diagnose.Evidence{Circles: circles}.Example(format)
	return Trial{
		Input:     func() io.Reader { return strings.NewReader(file.Input) },
		InputSize: int64(len(file.Input)),
		Cases:     len(circles),
		Answers:   []byte(file.Expected),
		LineOf: func(index int) int {
			before := format.AppendStart(nil, len(circles))
			for _, circle := range circles[:index] {
				before = format.AppendCase(before, circle)
			}
			return 1 + bytes.Count(before, []byte("\n"))
		},
	}
}

// runOnce runs the program on a trial.
func (j *Judge) runOnce(
	ctx context.Context, lease *runner.Lease, t Trial, alone bool,
) (Result, runner.Outcome) {
	var r Result
	run := runner.Run{
		Command:   j.Program.Command,
		Limits:    j.Limits,
		MaxOutput: 1<<20 + 32*int64(t.Cases),
		Input:     t.Input,
		InputSize: t.InputSize,
		Alone:     alone,
	}
	var end runner.Tail
	run.Output = func(output io.Reader) {
		comparison := check.Compare(io.MultiReader(bytes.NewReader(t.earlier), io.TeeReader(output, &end)))
		comparison.Expect(t.Answers, t.LineOf)
		r.Result, _ = comparison.Finish() // If reading fails, so does the run.
	}
	outcome, err := lease.Do(ctx, run)
	if errors.Is(err, runner.ErrNotExecutable) {
		return newResult(check.NotRun, escape.Text(err.Error())), outcome
	}
	if err != nil {
		return notJudged(err), outcome
	}
	r.Usage = &outcome.Usage
	r.Outcome = outcome
	r.applyEnding(run, outcome)
	if j.Program.OutOfHeap(outcome, end) {
		r.Verdict = check.MemoryLimit // We chose the size of the heap, to fit the limit.
		r.BadExit = false
		r.Detail = "java.lang.OutOfMemoryError: the heap is full"
	}
	if j.Lenient {
		r.Forgive()
	}
	if r.Verdict == check.Accepted {
		j.hasPassed.Store(true)
		return r, outcome
	}
	const scratchSize = 1 << 20 // bytes
	if err := run.Command.Folder.CheckSpace(scratchSize); err != nil {
		return notJudged(err), runner.Outcome{}
	}
	return r, outcome
}

// applyEnding replaces the verdict on the output, if the program did not end well.
func (r *Result) applyEnding(run runner.Run, outcome runner.Outcome) {
	limits := run.Limits
	switch outcome.Ending {
	case runner.Failed:
		r.Verdict = check.RuntimeError
		r.BadExit = !outcome.Crashed
		r.Detail = outcome.Status
		if outcome.ErrorLine != "" {
			r.Detail += "; it said " + escape.QuoteLine(outcome.ErrorLine)
		}
	case runner.OverThreads:
		r.Verdict = check.RuntimeError
		r.Detail = fmt.Sprintf("more than %d processes and threads", runner.MaxThreads)
	case runner.OverFiles:
		r.Verdict = check.OutputLimit
		r.Detail = fmt.Sprintf("more than %d MB of files", run.Command.Folder.MaxSize>>20)
	case runner.OverWall:
		r.Verdict = check.TimeLimit
		r.Detail = fmt.Sprintf("still running after %v by the clock", limits.Wall())
	case runner.SlightlyOverCPU, runner.OverCPU:
		r.Verdict = check.TimeLimit
		r.Detail = fmt.Sprintf("more than %v of CPU time", limits.Time)
	case runner.OverMemory:
		r.Verdict = check.MemoryLimit
		r.Detail = fmt.Sprintf("more than %g MB of memory", float64(limits.Memory)/(1<<20))
	case runner.OverOutput:
		r.Verdict = check.OutputLimit
		r.Detail = fmt.Sprintf("more than %d KB of output", run.MaxOutput>>10)
	}
}
