package diagnose

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/internal/check"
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
