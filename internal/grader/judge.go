package grader

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Judge gives one program its verdicts. It is safe for concurrent use.
//
// It has one rule for a second run: a verdict that the clock, the machine or
// another run may have caused counts only if it comes again with the program alone.
type Judge struct {
	Program build.Program
	Runner  *runner.Runner
	Limits  runner.Limits
	Lenient bool

	// parallel means that other runs go on beside this program's.
	parallel              bool
	hasPassed, loopsAlone atomic.Bool
}

// Run returns the program's result on a trial.
func (j *Judge) Run(ctx context.Context, trial Trial) Result {
	lease := j.Runner.Wait()
	defer lease.End()
	return j.runIn(ctx, lease, trial)
}

func (j *Judge) runIn(ctx context.Context, lease *runner.Lease, trial Trial) Result {
	first, outcome := j.runOnce(ctx, lease, trial, false)
	if first.Verdict == check.Accepted || !outcome.Doubtful && !j.mayHaveInterference(first, outcome) {
		return first
	}
	second, outcome := j.runOnce(ctx, lease, trial, true)
	if outcome.Ending == runner.OverCPU {
		j.loopsAlone.Store(true)
	}
	return first.overruledBy(second)
}

// mayHaveInterference reports whether another run may have caused a failure, through their shared folder.
func (j *Judge) mayHaveInterference(r Result, outcome runner.Outcome) bool {
	switch {
	case !j.Program.Command.SharesFolder() || !j.parallel && !outcome.Overlapped:
		return false
	case r.Verdict == check.NotRun || outcome.Ending == runner.OverWall:
		return false
	case outcome.Ending == runner.OverCPU:
		// A spoiled scratch file can send a right program into an endless loop. Those runs
		// are slow, so they are repeated only while the program may still be right.
		return j.hasPassed.Load() && !j.loopsAlone.Load()
	}
	return true
}

// overruledBy returns the result of the second run, which also says if the first run differed.
func (r Result) overruledBy(second Result) Result {
	sameOutput := r.Verdict != check.WrongAnswer || r.Output.Digest == second.Output.Digest
	if r.Verdict == second.Verdict && sameOutput {
		return second
	}
	second.Erratic = true
	if second.Detail != "" {
		second.Detail += "; "
	}
	second.Detail += fmt.Sprintf("this was a second run, alone; the first differed, and was %s (%s)",
		r.Verdict, r.Detail)
	return second
}

// Probes returns the ways to run the program on further cases.
func (j *Judge) Probes(ctx context.Context, format *judgefile.Format) Probes {
	probeOf := func(program build.Program, layOut func(Trial) Trial) diagnose.Probe {
		other := &Judge{Program: program, Runner: j.Runner, Limits: j.Limits, Lenient: j.Lenient}
		return func(circle []uint16) check.Result { return other.Run(ctx, layOut(TrialOf(format, circle))).Result }
	}
	asItIs := func(t Trial) Trial { return t }
	probes := Probes{
		Plain:    probeOf(j.Program, asItIs),
		OneALine: probeOf(j.Program, Trial.oneALine),
		Inspect:  j.Program.Inspect,
	}
	if j.Program.WithFiles.Args != nil {
		probes.WithFiles = probeOf(build.Program{Command: j.Program.WithFiles}, asItIs)
	}
	return probes
}

// CheckSetup returns an error if a program that always crashes may not be at fault itself.
func (j *Judge) CheckSetup(ctx context.Context) error {
	if j.Program.CheckSetup == nil || j.hasPassed.Load() {
		return nil
	}
	return j.Program.CheckSetup(ctx)
}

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
