package mistake

import (
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// All returns the known mistakes. Their names are part of the JSON reports, and never change.
func All() []*Mistake {
	return []*Mistake{{
		"equal-before-top-up", "Equality is tested before the top-up, so a game stops when all hold the same odd count.",
		[]uint16{2, 4, 2, 4},
		func(g *game) {
			g.until(candy.Equal, func() {
				if candy.Pass(g.held); !candy.Equal(g.held) {
					g.topUp()
				}
			})
		},
	}, {
		"in-place", "Counts are updated in place, so each child takes half of a neighbour's new count.",
		[]uint16{2, 4, 2},
		func(g *game) {
			g.passing(func(a []int, n int) {
				for i := range a {
					a[i] = a[i]/2 + a[(i+n-1)%n]/2
				}
			})
		},
	}, {
		"one-after-another", "Children hand over one after another, so each passes on half of what has just come too.",
		[]uint16{2, 2, 4},
		func(g *game) {
			g.passing(func(a []int, n int) {
				for i := range a {
					a[i] /= 2
					a[(i+1)%n] += a[i]
				}
			})
		},
	}, {
		"first-overwritten", "The last child takes half of the first child's new count, not of the old one.",
		[]uint16{2, 6, 2},
		func(g *game) {
			g.passing(func(a []int, n int) {
				for i := range a {
					a[i] = a[i]/2 + a[(i+1)%n]/2
				}
			})
		},
	}, {
		"first-saved-once", "The first child's count is saved once, outside the loop, and the last child takes half of that every round.",
		[]uint16{2, 8, 2},
		func(g *game) { g.endingIn(g.held[0]) },
	}, {
		"no-wrap-around", "The circle is not closed, so the last child gets nothing from the first.",
		[]uint16{2, 2, 4},
		func(g *game) { g.endingIn(0) },
	}, {
		"last-gifts-left-out", "The gifts of the round that makes all equal are not counted.",
		[]uint16{2, 2, 4},
		func(g *game) {
			before := 0
			g.until(candy.Equal, func() { before = g.gifts; g.round() })
			g.gifts = before
		},
	}, {
		"last-child-untested", "The test for equality leaves out the last child.",
		[]uint16{2, 2, 4},
		func(g *game) {
			g.until(func(a []int) bool { return candy.Equal(a[:len(a)-1]) }, g.round)
		},
	}, {
		"round-before-test", "A round is played before the first test, so a circle that starts equal counts one round.",
		[]uint16{2, 2, 2},
		func(g *game) {
			g.until(func(a []int) bool { return g.rounds > 0 && candy.Equal(a) }, g.round)
		},
	}, {
		"16-bit-total", "The gifts are added up in 16 bits, which overflow past 32,767.",
		candy.Judge.Step(22, 55),
		func(g *game) {
			g.until(candy.Equal, g.round)
			g.gifts = int(int16(g.gifts))
		},
	}, {
		"round-cap", "The loop gives up after 1,000 rounds, and some games take longer.",
		candy.Judge.Step(22, 44),
		func(g *game) {
			g.until(func(a []int) bool { return g.rounds == 1000 || candy.Equal(a) }, g.round)
		},
	}, {
		"short-array", "An array is too short for 99 children.",
		append(slices.Repeat([]uint16{2}, 98), 4),
		func(g *game) {
			if g.undefined = len(g.held) >= 99; !g.undefined {
				g.until(candy.Equal, g.round)
			}
		},
	}}
}

// endingIn plays as if a child who always held this count sat after the last.
func (g *game) endingIn(count int) {
	g.passing(func(a []int, n int) {
		last := a[n-1]
		candy.Pass(a)
		a[n-1] = last/2 + count/2
	})
}
