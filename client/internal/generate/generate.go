// Package generate makes test cases. The same arguments give the same cases on
// every platform.
package generate

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// A Shape is a kind of circle.
type Shape string

// The shapes, named as on the command line.
const (
	Random      Shape = "random"      // any counts
	Step        Shape = "step"        // a run of high counts and a run of low ones: the longest games
	Alternating Shape = "alternating" // two counts in turn
	NearEqual   Shape = "near-equal"  // counts within 4 of each other
	Mixed       Shape = "mixed"       // each of the others in turn
)

// A Generator makes circles within some limits.
type Generator struct {
	limits candy.Limits
	source *rand.PCG
	made   int
}

// New returns a generator whose circles depend on the seed alone.
func New(limits candy.Limits, seed uint64) *Generator {
	return &Generator{limits: limits, source: rand.NewPCG(seed, 0x63616e6479)}
}

// between rests on PCG's own output, which is specified. How rand.Rand reduces that is not.
func (g *Generator) between(least, most int) int {
	n, _ := bits.Mul64(g.source.Uint64(), uint64(most-least+1))
	return least + int(n)
}

func (g *Generator) count(least, most int) uint16 { return uint16(2 * g.between(least/2, most/2)) }

// Circle makes a circle of least to most children in buf's memory.
func (g *Generator) Circle(buf []uint16, shape Shape, least, most int) []uint16 {
	if shape == Mixed {
		shape = [...]Shape{Random, Step, Alternating, NearEqual}[g.made%4]
	}
	g.made++
	n, low, high := g.between(least, most), g.limits.MinCount, g.limits.MaxCount
	var at func(child int) uint16
	switch shape {
	case Step:
		margin := (high - low) / 25
		top, bottom, edge := g.count(high-margin, high), g.count(low, low+margin), g.between(1, max(1, n-1))
		at = func(child int) uint16 { return [...]uint16{top, bottom}[min(1, child/edge)] }
	case Alternating:
		pair := [...]uint16{g.count(low, high), g.count(low, high)}
		at = func(child int) uint16 { return pair[child%2] }
	case NearEqual:
		base := g.count(low, high-4)
		at = func(int) uint16 { return base + g.count(0, 4) }
	default:
		at = func(int) uint16 { return g.count(low, high) }
	}
	circle := slices.Grow(buf[:0], n)
	for child := range n {
		circle = append(circle, at(child))
	}
	return circle
}

// Small returns every circle of up to 4 children with the three lowest counts, smallest first.
func Small(limits candy.Limits) (circles [][]uint16) {
	level := [][]uint16{nil}
	for n := 1; n <= 4; n++ {
		var next [][]uint16
		for _, start := range level {
			for count := limits.MinCount; count <= limits.MinCount+4; count += 2 {
				next = append(next, append(slices.Clip(start), uint16(count)))
			}
		}
		if level = next; n >= limits.MinChildren {
			circles = append(circles, level...)
		}
	}
	slices.SortStableFunc(circles, Compare)
	return circles
}

// Compare orders circles by their children, and then by their candies.
func Compare(a, b []uint16) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	more := 0
	for i := range a {
		more += int(a[i]) - int(b[i])
	}
	return more
}
