package diagnose

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// A State is a game after some rounds.
type State struct {
	Held []int
	// Solution is what the program would print if it stopped now.
	candy.Solution
}

// A Comparison holds the right game and a model's, each from its start to its end.
type Comparison struct {
	Right []State
	// Wrong is nil if there is no model, or if its game cannot be foreseen or is the right one.
	Wrong []State
	// IsEndless means that the model's game never ends. Wrong then has only its start.
	IsEndless bool
	// FirstDifference is the first round in which the counts or the gifts differ, or which only one game has.
	FirstDifference int
}

// Compare plays a circle rightly and as a model does. The model may be nil. Long games give no states.
func Compare(circle []uint16, model *mistake.Program) Comparison {
	const maxCounts = 2_000_000 // in one game's states
	wrong := *cmp.Or(model, new(mistake.Program))
	right := mistake.Program{Mirrored: wrong.Mirrored}
	rightEnd, _ := right.Play(circle, nil)
	wrongEnd, ending := wrong.Play(circle, nil)
	if len(circle)*int(max(rightEnd.Rounds, wrongEnd.Rounds)) > maxCounts {
		return Comparison{}
	}
	c := Comparison{Right: statesOf(right, circle), IsEndless: ending == mistake.Endless}
	if c.IsEndless {
		wrong.Cap = len(c.Right) + 1
	} else if ending != mistake.Answered || wrongEnd == rightEnd {
		return c
	}
	c.Wrong = statesOf(wrong, circle)
	for ; c.FirstDifference < min(len(c.Right), len(c.Wrong)); c.FirstDifference++ {
		a := c.Right[c.FirstDifference]
		b := c.Wrong[c.FirstDifference]
		if a.Solution != b.Solution || !slices.Equal(a.Held, b.Held) {
			break
		}
	}
	if c.IsEndless {
		const roundsAfter = 3
		wrong.Cap = c.FirstDifference + roundsAfter
		c.Wrong = statesOf(wrong, circle)
	}
	return c
}

func statesOf(program mistake.Program, circle []uint16) (states []State) {
	add := func(g *mistake.Game) { states = append(states, State{slices.Clone(g.Held), g.Solution()}) }
	add(program.Start(circle))
	program.Play(circle, add)
	return states
}

// Shrink returns a smaller circle that a model fails in the same way as the given one.
func Shrink(dialect judgefile.Dialect, circle []uint16, model mistake.Program) []uint16 {
	const maxWork = 50_000_000 // about a tenth of a second
	work := 0
	_, wanted := model.Play(circle, nil)
	return generate.Shrink(circle, dialect.Limits, func(candidate []uint16) bool {
		work += costOf(candidate)
		if work > maxWork {
			return false
		}
		fails, ending := new(budget).failsOn(dialect.Format, model, candidate)
		return fails && ending == wanted
	})
}
