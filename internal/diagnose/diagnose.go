// Package diagnose finds the known mistakes that explain a contestant's results.
//
// [Find] takes the [Evidence], which is the result on each test. It plays package mistake's models of wrong
// programs on those tests, and returns as the [Cause] the mistakes whose model prints the same. It
// runs a real program only through a [Probe], which the caller may give it.
package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// How much evidence a cause needs. docs/causes.md states the rule.
const (
	minDistinctAnswers = 3
	minWrongAnswers    = 2 // for one mistake; a second mistake needs one more
	maxMistakes        = 2
)

// A Probe runs the contestant's program on one more case.
type Probe func(circle []uint16) check.Result

// Find returns the cause that the evidence singles out, if there is one.
// If probe is not nil, Find uses it to get more evidence. It gives up when ctx ends.
func Find(ctx context.Context, dialect judgefile.Dialect, evidence []Evidence, probe Probe) Cause {
	cause, _ := Explain(ctx, dialect, evidence, probe)
	return cause
}

// Explain is Find, and also reports whether the evidence is explained.
// A right program is, with an empty cause.
func Explain(ctx context.Context, dialect judgefile.Dialect, evidence []Evidence, probe Probe) (Cause, bool) {
	s := newSearch(dialect, evidence)
	s.budget.stop = ctx.Done()
	s.widen()
	if probe != nil {
		s.probe(probe, probeCases(dialect))
	}
	if !s.isSingledOut() || !s.hasEnough(0) || s.budget.isSpent() {
		isTooLarge := func(e Evidence) bool { return e.Circles == nil }
		return Cause{Incomplete: s.budget.isSpent() || slices.ContainsFunc(evidence, isTooLarge)}, false
	}
	if s.size > 0 && s.alwaysPrintsTheAnswer() {
		return Cause{Mistakes: []*mistake.Mistake{mistake.ExtraOutput}}, true
	}
	h := s.fitting[0]
	cause := Cause{Mistakes: slices.Concat(h.mistakes, s.habits())}
	if len(h.mistakes) > 0 {
		cause.Model = new(h.model())
	}
	return cause, true
}

// A search looks for one contestant's cause.
type search struct {
	format   *judgefile.Format
	known    []*mistake.Mistake
	evidence []Evidence
	allCaps  []int
	budget   budget
	// fitting holds the hypotheses with size mistakes that fit all the evidence. None with fewer does.
	fitting []hypothesis
	size    int
}

func newSearch(dialect judgefile.Dialect, evidence []Evidence) *search {
	s := &search{format: dialect.Format, known: mistake.Visible(dialect), size: -1}
	// Small tests come first, because they rule out most hypotheses at little cost.
	s.evidence = slices.SortedStableFunc(slices.Values(evidence), func(a, b Evidence) int {
		return cmp.Compare(a.cost(), b.cost())
	})
	// A cap is a program's limit on rounds. One above the longest game changes no answer, so caps are
	// tried only up to a bound on that length: twice the spread of the counts, plus twice the children.
	longest := 2000
	for _, e := range evidence {
		for _, circle := range e.Circles {
			longest = max(longest, 2*int(slices.Max(circle)-slices.Min(circle))+2*len(circle))
		}
	}
	for limit := range longest {
		s.allCaps = append(s.allCaps, limit+1)
	}
	return s
}

// widen tries more and more mistakes at once, until some hypothesis fits.
func (s *search) widen() {
	for len(s.fitting) == 0 && s.size < maxMistakes {
		s.size++
		for _, style := range s.styles() {
			s.addHypotheses(style, s.known, s.size)
		}
		for _, e := range s.evidence {
			s.keepFitting(e)
		}
	}
}

// styles returns the right programs that mistakes can be put into.
func (s *search) styles() []hypothesis {
	styles := []hypothesis{{}, {program: mistake.Program{Mirrored: true}}}
	if s.format.GiftsOnly { // A round before the first test is then no mistake.
		for _, style := range styles {
			style.program.RoundFirst = true
			styles = append(styles, style)
		}
	}
	return styles
}

// addHypotheses adds every way to put a number of the known mistakes into a hypothesis.
func (s *search) addHypotheses(h hypothesis, known []*mistake.Mistake, number int) {
	if number == 0 {
		s.fitting = append(s.fitting, h)
		return
	}
	for i, m := range known {
		if slices.ContainsFunc(h.mistakes, func(other *mistake.Mistake) bool { return !m.GoesWith(other) }) {
			continue
		}
		for _, longer := range h.extend(m, s.allCaps) {
			s.addHypotheses(longer, known[i+1:], number-1)
		}
	}
}

func (s *search) keepFitting(e Evidence) {
	printed := slices.Collect(strings.Lines(e.Result.Reading.Answers))
	kept := s.fitting[:0]
	for _, h := range s.fitting {
		if h.fit(s.format, e, printed, &s.budget) {
			kept = append(kept, h)
		}
		if s.budget.isSpent() {
			s.fitting = nil // A rival that has not been tried might fit too.
			return
		}
	}
	s.fitting = kept
}

// rivals returns one hypothesis for each set of mistakes that fits.
func (s *search) rivals() (rivals []hypothesis) {
	for _, h := range s.fitting {
		isSame := func(other hypothesis) bool { return slices.Equal(h.mistakes, other.mistakes) }
		if !slices.ContainsFunc(rivals, isSame) {
			rivals = append(rivals, h)
		}
	}
	return rivals
}

func (s *search) isSingledOut() bool { return len(s.rivals()) == 1 }

// hasEnough reports whether the evidence is more than chance would give, with some spare wrong answers.
func (s *search) hasEnough(spare int) bool {
	distinct := map[string]bool{}
	for _, e := range s.evidence {
		for answer := range strings.Lines(e.Result.Reading.Answers) {
			distinct[answer] = true
		}
	}
	return len(distinct) >= minDistinctAnswers && !s.lacksWrongAnswers(spare)
}

// lacksWrongAnswers counts the different cases that the first hypothesis gets wrong, as the program did.
func (s *search) lacksWrongAnswers(spare int) bool {
	if s.size == 0 {
		return false
	}
	needed := minWrongAnswers + s.size - 1 + spare
	model := s.fitting[0].model()
	// Many bugs cause an endless loop. So such a loop counts as evidence
	// only if the program has also answered many cases as the model predicts.
	endlessTells := s.answeredCases() >= minCases
	var wrong [][]uint16
	for _, e := range s.evidence {
		for _, circle := range e.Circles {
			isKnown := slices.ContainsFunc(wrong, func(other []uint16) bool { return slices.Equal(circle, other) })
			if len(wrong) == needed || e.Result.Reading.Right || isKnown || s.budget.isSpent() {
				continue
			}
			if s.isDistinctive(model, circle, endlessTells) {
				wrong = append(wrong, circle)
			}
		}
	}
	return len(wrong) < needed
}

func (s *search) answeredCases() (cases int) {
	for _, e := range s.evidence {
		if e.Result.Answered() {
			cases += max(1, len(e.Circles))
		}
	}
	return cases
}

// alwaysPrintsTheAnswer is true of a right program that goes on
// to print something else, as in "4 gifts in 2 rounds". Its last number only looks like a mistake.
func (s *search) alwaysPrintsTheAnswer() bool {
	return !slices.ContainsFunc(s.evidence, func(e Evidence) bool {
		return !e.Result.Answered() || !e.Result.Reading.HasRight
	})
}

// habits returns those that cost the contestant a verdict, or would have if the answer had been right.
func (s *search) habits() (habits []*mistake.Mistake) {
	for _, sign := range habitSigns {
		found := slices.ContainsFunc(s.evidence, func(e Evidence) bool {
			r := e.Result
			return r.Verdict.Failed() && r.Answered() && r.Reading.Right && sign.shows(r)
		})
		if found || s.size > 0 && s.showsEverywhere(sign.shows) {
			habits = append(habits, sign.habit)
		}
	}
	return habits
}

// showsEverywhere reports whether every answered test shows a habit.
// It finds the habits of a program whose answers are also wrong.
func (s *search) showsEverywhere(shows func(check.Result) bool) bool {
	return !slices.ContainsFunc(s.evidence, func(e Evidence) bool {
		return e.Result.Answered() && (!shows(e.Result) || e.Result.Verdict == check.Accepted)
	})
}
