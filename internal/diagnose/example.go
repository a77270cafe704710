package diagnose

import (
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/kernel"
)

// MaxExampleCases is the most cases that an example shows, if none of them is known to fail by itself.
const MaxExampleCases = 10

// An Example is an input that a contestant fails.
type Example struct {
	Evidence
	Input, Expected string
}

// Example returns the evidence as a file, with the right answers.
func (e Evidence) Example(format *judgefile.Format) *Example {
	var answers []byte
	solver := new(kernel.Solver)
	for _, circle := range e.Circles {
		answers = format.AppendAnswer(answers, solver.SolveOne(candy.AppendToppedUp(nil, circle), false))
	}
	return &Example{e, string(format.AppendFile(nil, e.Circles...)), string(answers)}
}

// Smallest needs at least one failure.
func Smallest(failures []Evidence) Evidence {
	return slices.MinFunc(failures, func(a, b Evidence) int {
		return generate.Compare(slices.Concat(a.Circles...), slices.Concat(b.Circles...))
	})
}

// Failures returns the failed tests that would make an example of the cause.
func (c Cause) Failures(evidence []Evidence) []Evidence {
	failures := slices.DeleteFunc(slices.Clone(evidence), func(e Evidence) bool {
		return !e.Result.Verdict.Failed() || e.Circles == nil
	})
	// Where a habit fails every test, an example of the deeper mistake tells more.
	deeper := slices.DeleteFunc(slices.Clone(failures), func(e Evidence) bool { return e.Result.Reading.Right })
	if len(deeper) > 0 && c.Model != nil {
		return deeper
	}
	return failures
}
