package diagnose

import (
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// A program that is at hand is run until it has answered minCases cases, within these bounds.
const (
	minCases    = 24
	maxProbes   = 60
	maxTimeouts = 6
)

// probeCases returns the circles that a program may be asked. They are within its judge's limits, and
// most are small, since wrong programs often never end on large ones. The mistakes' own cases come first.
func probeCases(dialect judgefile.Dialect) (circles [][]uint16) {
	limits := dialect.Format.Judge
	upTo := func(count int) *generate.Generator {
		lower := limits
		lower.MaxCount = min(count, limits.MaxCount)
		return generate.New(lower, 1)
	}
	tiny := upTo(12)
	small := upTo(100)
	full := upTo(limits.MaxCount)
	most := limits.MaxChildren
	for _, m := range mistake.All() {
		isKnown := slices.ContainsFunc(circles, func(circle []uint16) bool { return slices.Equal(circle, m.Case) })
		if !isKnown && limits.Admits(m.Case) {
			circles = append(circles, m.Case)
		}
	}
	circles = append(circles, limits.Step(0, most), limits.Step(most, most))
	for i := range 60 {
		circles = append(circles,
			tiny.Circle(nil, generate.Random, 3, 6),
			small.Circle(nil, generate.Random, 3, 9),
			full.Circle(nil, generate.Mixed, 3, min(12, most)),
			full.Circle(nil, generate.Mixed, most/(1+i%2), most),
		)
	}
	for children := most; children > most-10; children-- {
		circles = append(circles, limits.Step(min(22, children/3), children))
	}
	// Some programs that pass wrongly end only on a few tiny circles.
	for range 1000 {
		circles = append(circles, tiny.Circle(nil, generate.Random, 3, 4))
	}
	return circles
}

// probe runs the program on the cases that tell the most, for as long as a cause can still be found.
func (s *search) probe(run Probe, unused [][]uint16) {
	timeouts := 0
	for range maxProbes {
		i := s.nextProbe(unused)
		if i < 0 || timeouts == maxTimeouts || s.budget.isSpent() {
			return
		}
		e := Evidence{Circles: [][]uint16{unused[i]}, Result: run(unused[i])}
		unused = slices.DeleteFunc(unused, func(circle []uint16) bool { return slices.Equal(circle, e.Circles[0]) })
		if e.Result.Verdict == check.TimeLimit {
			timeouts++
		}
		s.evidence = append(s.evidence, e)
		if s.answeredCases() == 0 {
			return // It has failed even a circle that starts equal, so every further run would only cost time.
		}
		s.keepFitting(e)
		s.widen()
	}
}

// nextProbe returns the index of a circle, or -1 if none would help.
func (s *search) nextProbe(circles [][]uint16) int {
	rivals := s.rivals()
	if len(rivals) == 0 {
		return -1
	}
	isEqual := func(circle []uint16) bool { return slices.Min(circle) == slices.Max(circle) }
	if s.answeredCases() == 0 {
		return slices.IndexFunc(circles, isEqual)
	}
	for _, rival := range rivals[1:] {
		if i := s.firstDifference(rivals[0].model(), rival.model(), circles); i >= 0 {
			return i
		}
	}
	model := rivals[0].model()
	if s.lacksWrongAnswers(1) {
		reveals := func(circle []uint16) bool { return s.isDistinctive(model, circle, false) }
		if i := slices.IndexFunc(circles, reveals); i >= 0 {
			return i
		}
	}
	if s.answeredCases() >= minCases && s.hasEnough(0) {
		return -1
	}
	// Finding that a large game never ends is slow, so a model that has such games gets only small circles.
	const maxChildren = 12
	mayBeEndless := false
	return slices.IndexFunc(circles, func(circle []uint16) bool {
		if mayBeEndless && len(circle) > maxChildren {
			return false
		}
		ending := s.budget.play(model, circle).ending
		mayBeEndless = mayBeEndless || ending == mistake.Endless
		return ending == mistake.Answered
	})
}

// firstDifference prefers a circle on which both programs end, because a run that does not is slow.
func (s *search) firstDifference(a, b mistake.Program, circles [][]uint16) int {
	withEndless := -1
	for i, circle := range circles {
		answerA, endingA := s.budget.predict(s.format, a, circle)
		answerB, endingB := s.budget.predict(s.format, b, circle)
		switch {
		case answerA == answerB && endingA == endingB:
		case endingA != mistake.Endless && endingB != mistake.Endless:
			return i
		case withEndless < 0:
			withEndless = i
		}
	}
	return withEndless
}
