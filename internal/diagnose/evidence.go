package diagnose

import (
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// Evidence is a contestant's result on one test.
type Evidence struct {
	Test int // its index, if it is one of the contestant's tests
	// Circles is nil if the test was too large to keep. Only the right program can then be checked against it.
	Circles [][]uint16
	Result  check.Result
}

// cost estimates the work of playing the test.
func (e Evidence) cost() (cost int) {
	for _, circle := range e.Circles {
		cost += costOf(circle)
	}
	return cost
}

// A hypothesis is that a contestant's program behaves as a model with some mistakes does.
type hypothesis struct {
	mistakes []*mistake.Mistake
	program  mistake.Program
	// caps holds the sizes of the program's cap that still fit, in order. It is nil if the program has no cap.
	caps []int
}

// extend returns the hypotheses that have one more mistake, in each of its variants.
func (h hypothesis) extend(m *mistake.Mistake, allCaps []int) (longer []hypothesis) {
	for _, variant := range m.Variants {
		next := h
		next.mistakes = append(slices.Clip(h.mistakes), m)
		variant(&next.program)
		if next.program.Cap > 0 {
			next.caps = allCaps
		}
		longer = append(longer, next)
	}
	return longer
}

// model returns one program that fits. Of the caps, it takes the lowest.
func (h hypothesis) model() mistake.Program {
	if h.caps != nil {
		h.program.Cap = h.caps[0]
	}
	return h.program
}

// fit reports whether the hypothesis could have given the evidence, whose answers are the printed lines.
// It drops the caps that could not. Its result means nothing once the budget is spent.
func (h *hypothesis) fit(format *judgefile.Format, e Evidence, printed []string, b *budget) bool {
	if e.Circles == nil {
		isRight := e.Result.Verdict == check.Accepted || e.Result.Answered() && e.Result.Reading.Right
		return isRight && len(h.mistakes) == 0
	}
	fits := e.Result.Answered() && len(printed) == len(e.Circles)
	for i, circle := range e.Circles {
		program := h.model()
		if fits && h.caps != nil {
			program.Cap = h.caps[len(h.caps)-1] // That game shows the answer under every cap.
		}
		g := b.play(program, circle)
		switch {
		case b.isSpent():
			return false
		case g.ending == mistake.Undefined:
			printedNoNumber := e.Result.Verdict == check.WrongAnswer && !e.Result.Answered()
			return e.Result.Verdict.Failed() && !e.Result.Reading.Right && !printedNoNumber
		case g.ending == mistake.Crashed:
			return e.Result.Verdict == check.RuntimeError && !e.Result.Answered()
		case g.ending == mistake.Endless:
			return e.Result.Verdict == check.TimeLimit
		case !fits && e.Result.Answered() && !program.CanBeUndefined(): // Otherwise a later case may excuse it.
			return false
		case fits && h.caps != nil:
			fits = h.fitCaps(format, g, printed[i])
		case fits:
			fits = string(format.AppendAnswer(nil, g.Solution)) == printed[i]
		}
	}
	return fits
}

// fitCaps keeps the caps under which a game gives the printed answer, if there are any.
func (h *hypothesis) fitCaps(format *judgefile.Format, g *game, printed string) bool {
	var fitting []int
	var answer []byte
	rest := h.caps
	for ; len(rest) > 0 && rest[0] <= len(g.rounds); rest = rest[1:] {
		answer = format.AppendAnswer(answer[:0], g.rounds[rest[0]-1])
		if string(answer) == printed {
			fitting = append(fitting, rest[0])
		}
	}
	// The game ended before the rest of the caps. They can be a megabyte, so hypotheses share them.
	if string(format.AppendAnswer(answer[:0], g.Solution)) == printed {
		tail := h.caps[len(h.caps)-len(rest)-len(fitting):]
		if slices.Equal(fitting, tail[:len(fitting)]) {
			fitting = tail
		} else {
			fitting = append(fitting, rest...)
		}
	}
	if len(fitting) > 0 {
		h.caps = fitting
	}
	return len(fitting) > 0
}

// failsOn reports whether a model fails a circle, and how it ends.
func (b *budget) failsOn(
	format *judgefile.Format, model mistake.Program, circle []uint16,
) (bool, mistake.Ending) {
	answer, ending := b.predict(format, model, circle)
	right, _ := b.predict(format, mistake.Program{}, circle)
	return answer != right, ending
}

// isDistinctive reports whether a model's failure on a circle is one that few other bugs would share.
func (s *search) isDistinctive(model mistake.Program, circle []uint16, endlessTells bool) bool {
	const smallSpread = 4
	fails, ending := s.budget.failsOn(s.format, model, circle)
	switch ending {
	case mistake.Endless:
		return endlessTells
	case mistake.Undefined, mistake.Crashed: // Only in an easy game can the size alone be to blame.
		return slices.Max(circle)-slices.Min(circle) <= smallSpread
	}
	return fails
}

// predict returns the line that a program prints for a circle, or "" if it prints none that can be foreseen.
func (b *budget) predict(
	format *judgefile.Format, program mistake.Program, circle []uint16,
) (string, mistake.Ending) {
	g := b.play(program, circle)
	if g.ending != mistake.Answered {
		return "", g.ending
	}
	return string(format.AppendAnswer(nil, g.Solution)), g.ending
}
