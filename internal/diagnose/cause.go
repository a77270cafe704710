package diagnose

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/mistake"
)

// A Cause is the smallest set of mistakes that explains all of a contestant's results.
type Cause struct {
	// Mistakes has those of the algorithm first, and then the habits. It is empty if no cause was found.
	Mistakes []*mistake.Mistake
	// Model plays as the contestant's program does. It is nil unless the algorithm has a mistake.
	Model *mistake.Program
	// Incomplete means that no cause was found, but that there was too much work or too little time to be sure.
	Incomplete bool
}

// Names returns the mistakes' names, or nil.
func (c Cause) Names() (names []string) {
	for _, m := range c.Mistakes {
		names = append(names, m.Name)
	}
	return names
}

// Advice returns that on each of the mistakes, in one of mistake.Languages.
func (c Cause) Advice(language string) (advice []mistake.Advice) {
	model := cmp.Or(c.Model, new(mistake.Program))
	for _, m := range c.Mistakes {
		advice = append(advice, m.For(*model, language))
	}
	return advice
}

// habitSigns says how each habit shows in a result.
var habitSigns = []struct {
	habit *mistake.Mistake
	shows func(check.Result) bool
}{
	{mistake.ExtraOutput, func(r check.Result) bool { return r.Reading.ExtraText }},
	{mistake.FractionPrinted, func(r check.Result) bool { return r.Reading.Fraction }},
	{mistake.NonZeroExit, func(r check.Result) bool { return r.BadExit }},
}

// AddForgiven adds the habits that were let pass.
func (c *Cause) AddForgiven(evidence []Evidence) {
	for _, sign := range habitSigns {
		wasForgiven := func(e Evidence) bool { return e.Result.Forgiven && sign.shows(e.Result) }
		if slices.ContainsFunc(evidence, wasForgiven) && !slices.Contains(c.Mistakes, sign.habit) {
			c.Mistakes = append(c.Mistakes, sign.habit)
		}
	}
}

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
