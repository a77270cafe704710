package grader

import (
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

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
