// Package generate makes test cases. The same arguments give the same cases on
// every platform and in every release.
//
// [New] gives a source of random circles. [Suite] is a small set that reaches the corners of the limits and
// catches every known mistake. [Shrink] makes a failing circle smaller while it still fails.
package generate

import (
	"cmp"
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
	Mixed       Shape = "mixed"       // each of the other shapes in turn
)

// DefaultSeed applies wherever a user gives no seed.
const DefaultSeed = 1

// A Generator makes circles within some limits.
type Generator struct {
	limits candy.Limits
	source *rand.PCG
	made   int // circles so far
}

// New returns a generator whose circles depend only on the seed.
func New(limits candy.Limits, seed uint64) *Generator {
	return &Generator{limits: limits, source: rand.NewPCG(seed, 0x63616e6479)}
}

// Circle makes a circle with minChildren to maxChildren children. It reuses buf's memory.
func (g *Generator) Circle(buf []uint16, shape Shape, minChildren, maxChildren int) []uint16 {
	if shape == Mixed {
		shapes := [...]Shape{Random, Step, Alternating, NearEqual}
		shape = shapes[g.made%len(shapes)]
	}
	g.made++
	n := g.between(minChildren, maxChildren)
	circle := slices.Grow(buf[:0], n)[:n]
	switch shape {
	case Step:
		g.fillStep(circle)
	case Alternating:
		pair := [...]uint16{g.anyCount(), g.anyCount()}
		for child := range circle {
			circle[child] = pair[child%2]
		}
	case NearEqual:
		base := g.countBetween(g.limits.MinCount, g.limits.MaxCount-4)
		g.fillRandom(circle, 0, 4)
		for child := range circle {
			circle[child] += base
		}
	default:
		g.fillRandom(circle, g.limits.MinCount, g.limits.MaxCount)
	}
	return circle
}

func (g *Generator) fillStep(circle []uint16) {
	margin := (g.limits.MaxCount - g.limits.MinCount) / 25
	high := g.countBetween(g.limits.MaxCount-margin, g.limits.MaxCount)
	low := g.countBetween(g.limits.MinCount, g.limits.MinCount+margin)
	firstLow := g.between(1, max(1, len(circle)-1))
	for child := range circle {
		if child < firstLow {
			circle[child] = high
		} else {
			circle[child] = low
		}
	}
}

// between uses PCG's raw output, which is specified. The methods of rand.Rand may change between Go versions.
func (g *Generator) between(low, high int) int {
	n, _ := bits.Mul64(g.source.Uint64(), uint64(high-low+1))
	return low + int(n)
}

func (g *Generator) fillRandom(counts []uint16, low, high int) {
	stride := g.limits.Stride()
	least := low / stride
	choices := uint64(high/stride - least + 1)
	source := *g.source // A local copy stays in registers.
	for i := range counts {
		n, _ := bits.Mul64(source.Uint64(), choices)
		counts[i] = uint16((least + int(n)) * stride)
	}
	*g.source = source
}

func (g *Generator) countBetween(low, high int) uint16 {
	var count [1]uint16
	g.fillRandom(count[:], low, high)
	return count[0]
}

func (g *Generator) anyCount() uint16 { return g.countBetween(g.limits.MinCount, g.limits.MaxCount) }

// Small returns every circle of up to 4 children with the three lowest counts, smallest first.
func Small(limits candy.Limits) [][]uint16 {
	var circles [][]uint16
	shorter := [][]uint16{nil}
	for n := 1; n <= 4; n++ {
		var longer [][]uint16
		for _, start := range shorter {
			for rank := range 3 {
				count := limits.MinCount + rank*limits.Stride()
				longer = append(longer, append(slices.Clip(start), uint16(count)))
			}
		}
		if n >= limits.MinChildren {
			circles = append(circles, longer...)
		}
		shorter = longer
	}
	slices.SortStableFunc(circles, Compare)
	return circles
}

// Compare orders circles by their number of children, and then by their total of candies.
func Compare(a, b []uint16) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(total(a), total(b)))
}

func total(circle []uint16) int {
	sum := 0
	for _, count := range circle {
		sum += int(count)
	}
	return sum
}
