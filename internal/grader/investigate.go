package grader

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/lazyregexp"
	"github.com/candyring/candyring/internal/mistake"
)

// Probes run a contestant's program on further cases. Their results change no verdict.
type Probes struct {
	// Plain is nil if the program is not at hand. OneALine puts each number on a line of its own.
	Plain, OneALine diagnose.Probe
	// WithFiles also puts the input in the files that the source
	// names, and reads the output from them. It may be nil.
	WithFiles diagnose.Probe
	// Inspect may be nil.
	Inspect build.Inspector
}

// FindCause returns the cause of a contestant's failures, if the evidence singles one out.
func FindCause(
	ctx context.Context, dialect judgefile.Dialect, evidence []diagnose.Evidence, probes Probes,
) diagnose.Cause {
	cause := diagnose.Find(ctx, dialect, evidence, probes.Plain)
	if len(cause.Mistakes) == 0 && probes.WithFiles != nil && ignoresInput(evidence) {
		cause = causeWithFiles(ctx, dialect, probes)
	}
	if len(cause.Mistakes) == 0 && mayMisread(evidence, probes) {
		cause = causeOneALine(ctx, dialect, evidence, probes)
	}
	return cause
}

func causeWithFiles(ctx context.Context, dialect judgefile.Dialect, probes Probes) diagnose.Cause {
	// Extra text and other habits are ignored in these runs. Their output
	// comes from the program's files, which may also hold its debugging log.
	forgiving := func(circle []uint16) check.Result {
		result := probes.WithFiles(circle)
		result.Forgive()
		result.Reading.ExtraText = false
		return result
	}
	cause, explained := diagnose.Explain(ctx, dialect, nil, forgiving)
	if explained {
		cause.Mistakes = slices.Insert(cause.Mistakes, 0, mistake.FileIO)
	}
	return cause
}

func causeOneALine(
	ctx context.Context, dialect judgefile.Dialect, evidence []diagnose.Evidence, probes Probes,
) diagnose.Cause {
	cause, explained := diagnose.Explain(ctx, dialect, nil, probes.OneALine)
	// These runs had each count on a line of its own. If the program is right in them, the layout was the cause.
	// If it is still wrong, the layout is blamed only if the program printed the same on every real test.
	if !explained || cause.Model != nil && !ignoresInput(evidence) {
		return diagnose.Cause{}
	}
	cause.Mistakes = slices.Insert(cause.Mistakes, 0, mistake.CountALine)
	return cause
}

// mayMisread reports whether to try another layout. A command that is not built from a
// source may do anything with its input, so it gets one only if it has crashed.
func mayMisread(evidence []diagnose.Evidence, probes Probes) bool {
	hasCrashed := slices.ContainsFunc(evidence, func(e diagnose.Evidence) bool {
		return e.Result.Verdict == check.RuntimeError
	})
	isSource := probes.Inspect != nil
	return (isSource || hasCrashed) && !slices.ContainsFunc(evidence, showsReading)
}

// showsReading reports whether the program rightly answered a test whose counts are not all equal.
// Such a program must have read its input correctly.
func showsReading(e diagnose.Evidence) bool {
	return e.Result.Reading.Right &&
		slices.ContainsFunc(e.Circles, func(circle []uint16) bool { return !candy.Equal(candy.Widen(circle)) })
}

// inspect looks for the line at which the example fails.
func (d *Diagnosis) inspect(ctx context.Context, inspector build.Inspector) {
	if inspector == nil || d.Example == nil || slices.Contains(d.Cause.Mistakes, mistake.FileIO) {
		return
	}
	d.Inspection = inspector(ctx, d.Example.Input, d.Example.Result.Verdict == check.RuntimeError)
	isExplained := d.Cause.Model != nil || slices.Contains(d.Cause.Mistakes, mistake.CountALine)
	if d.IsUndefined && !isExplained {
		// The undefined behaviour is reported instead of any habit, because it may have caused that.
		// For example, a function with no return statement can make a program print twice.
		d.Cause = diagnose.Cause{Mistakes: []*mistake.Mistake{mistake.UndefinedBehaviour}}
	}
}

// An uncaught exception ends Java and Python with a status, as a return from main does.
var exceptionName = lazyregexp.New(`\w(Error|Exception)\b`)

// blameException replaces the advice on an exit status, if that was an exception's.
func (d *Diagnosis) blameException(results ...Result) {
	i := slices.Index(d.Cause.Mistakes, mistake.NonZeroExit)
	threw := func(r Result) bool { return r.BadExit && exceptionName().MatchString(r.Outcome.ErrorLine) }
	if i >= 0 && slices.ContainsFunc(results, threw) {
		d.Cause.Mistakes[i] = mistake.LateException
	}
}

// ignoresInput reports whether a program printed the same on every test, as one that uses files must.
func ignoresInput(evidence []diagnose.Evidence) bool {
	return !slices.ContainsFunc(evidence, func(e diagnose.Evidence) bool {
		return e.Result.Output.Digest != evidence[0].Result.Output.Digest
	})
}

// investigate finds the cause, and an example if those are wanted, for each contestant
// who failed a test. probesOf is given a contestant's index.
func (g *Grader) investigate(
	ctx context.Context, book *Gradebook, reading *judge.Reading, jobs int, probesOf func(int) Probes,
) error {
	stop := g.Console.StartProgress("diagnosing", int64(len(book.Contestants)), console.Items)
	defer stop()
	var working errgroup.Group
	working.SetLimit(jobs)
	for i, c := range book.Contestants {
		working.Go(func() error {
			defer g.Console.Advance(1)
			evidence := reading.Evidence(func(test int) check.Result { return c.Results[test].Result })
			for i, e := range evidence {
				if cases := c.Results[e.Test].Cases; cases > 0 && e.Circles != nil {
					evidence[i].Circles = e.Circles[:cases]
				}
			}
			c.reviewOutputs(evidence, reading.Digests)
			if !c.IsJudged() || ctx.Err() != nil {
				return nil
			}
			d := g.diagnose(ctx, evidence, probesOf(i))
			if ctx.Err() == nil { // Otherwise some of the runs were cut short.
				d.Cause.Mistakes = append(d.Cause.Mistakes, c.Cause.Mistakes...) // The build may have shown one.
				d.Location = cmp.Or(d.Location, c.Location)
				d.blameException(c.Results...)
				c.Diagnosis = d
			}
			return nil
		})
	}
	_ = working.Wait()
	book.review()
	return ctx.Err()
}

func (g *Grader) diagnose(ctx context.Context, evidence []diagnose.Evidence, probes Probes) (d Diagnosis) {
	if slices.ContainsFunc(evidence, func(e diagnose.Evidence) bool { return e.Result.Verdict.Failed() }) {
		d.Cause = FindCause(ctx, g.Dialect, evidence, probes)
		if g.Examples {
			d.Example = findExample(g.Dialect, evidence, d.Cause, probes.Plain)
		}
		d.inspect(ctx, probes.Inspect)
	}
	if !slices.Contains(d.Cause.Mistakes, mistake.UndefinedBehaviour) {
		d.Cause.AddForgiven(evidence)
	}
	return d
}

// maxShrinkRuns bounds the search for an example when the cause is not known. stress has no such bound.
const maxShrinkRuns = 25

// findExample returns nil if the failed tests were too large to keep. The probe may be nil.
func findExample(
	dialect judgefile.Dialect, evidence []diagnose.Evidence, cause diagnose.Cause, probe diagnose.Probe,
) *diagnose.Example {
	failures := cause.Failures(evidence)
	if len(failures) == 0 {
		return nil
	}
	smallest := oneCaseOf(diagnose.Smallest(failures), probe)
	if len(smallest.Circles) > diagnose.MaxExampleCases {
		return nil
	}
	if probe != nil && len(smallest.Circles) == 1 {
		smallest = shrink(dialect, smallest, cause.Model, probe)
	}
	return smallest.Example(dialect.Format)
}

// oneCaseOf picks the case to blame in a test of several. It returns the whole test if there is none.
func oneCaseOf(e diagnose.Evidence, probe diagnose.Probe) diagnose.Evidence {
	if len(e.Circles) == 1 || probe == nil {
		return e // A case may fail only after another, so it cannot be blamed without a run of its own.
	}
	first := max(0, e.Result.WrongCase-1)
	for i := first; i < min(len(e.Circles), first+diagnose.MaxExampleCases); i++ {
		if result := probe(e.Circles[i]); result.Verdict.Failed() {
			return diagnose.Evidence{Circles: e.Circles[i : i+1], Result: result}
		}
	}
	return e
}

// shrink asks the model where there is one, which costs no runs. The program itself then confirms the result.
func shrink(
	dialect judgefile.Dialect, e diagnose.Evidence, model *mistake.Program, probe diagnose.Probe,
) diagnose.Evidence {
	runs := 0
	verdict := e.Result.Verdict
	wasRight := e.Result.Reading.Right
	fails := func(circle []uint16) bool {
		if runs >= maxShrinkRuns {
			return false
		}
		result := probe(circle)
		runs++
		if result.Verdict == check.TimeLimit {
			runs = maxShrinkRuns // Such runs are slow.
		}
		isSameFailure := result.Verdict == verdict && result.Reading.Right == wasRight
		if isSameFailure {
			e = diagnose.Evidence{Circles: [][]uint16{circle}, Result: result}
		}
		return isSameFailure
	}
	start := e.Circles[0]
	// An example should be a case that the format's own judge could have given.
	if own := dialect.ForSuite(); own.Limits.Admits(start) {
		dialect = own
	}
	if model == nil {
		generate.Shrink(start, dialect.Limits, fails)
	} else if small := diagnose.Shrink(dialect, start, *model); !slices.Equal(small, start) {
		fails(small)
	}
	if e.Result.Output.IsCut && slices.Equal(e.Circles[0], start) && verdict != check.TimeLimit {
		runs = 0
		fails(start) // The gradebook keeps only the start of an output.
	}
	return e
}
