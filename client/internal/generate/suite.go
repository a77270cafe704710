package generate

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/client/internal/mistake"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/kernel"
)

// Suite returns a small set of cases that wrong programs fail: the sample, then
// the others from small to large. A plain simulator solves each well within a second.
func Suite(dialect judgefile.Dialect, seed uint64) [][]uint16 {
	limits, g := dialect.Limits, New(dialect.Limits, seed)
	low, high := uint16(limits.MinCount), uint16(limits.MaxCount)
	least, most, large := limits.MinChildren, limits.MaxChildren, min(limits.MaxChildren, 100)
	circles := [][]uint16{
		// The limits' corners.
		limits.Step(0, least), limits.Step(least, least), limits.Step(1, least+1), limits.Step(1, 3),
		limits.Step(most, most), slices.Repeat([]uint16{high, high - 2, high - 4, high}, most)[:most],
		// One child differs, for equality tests that look at too few.
		{4, 2, 2, 2, 2}, {2, 2, 4, 2, 2}, {2, 2, 2, 2, 4},
		// All are equal, and odd, before the first top-up.
		slices.Repeat([]uint16{low, high}, large/2), slices.Repeat([]uint16{high - 2, high}, 5),
	}
	for _, m := range mistake.Visible(dialect.Format) {
		circles = append(circles, m.Case)
	}
	circles = append(circles, longest(limits, large)...)
	for _, shape := range []Shape{Random, Random, Step, NearEqual} {
		circles = append(circles, g.Circle(nil, shape, 5, 30), g.Circle(nil, shape, large-20, large))
	}
	circles = append(circles, g.Circle(nil, Random, large, large))

	sample := []uint16{2, 2, 4}
	circles = slices.DeleteFunc(circles, func(circle []uint16) bool { return slices.Equal(circle, sample) })
	slices.SortFunc(circles, func(a, b []uint16) int { return cmp.Or(Compare(a, b), slices.Compare(a, b)) })
	return slices.Insert(slices.CompactFunc(circles, slices.Equal), 0, sample)
}

// longest returns the steps of n children with the most rounds and with the most gifts.
func longest(limits candy.Limits, n int) [][]uint16 {
	var steps candy.Batch
	for high := 1; high < n; high++ {
		steps.Add(limits.Step(high, n))
	}
	ends := new(kernel.Solver).Solve(&steps, false)
	by := func(measure func(candy.Solution) int32) []uint16 {
		best := slices.MaxFunc(ends, func(a, b candy.Solution) int { return cmp.Compare(measure(a), measure(b)) })
		return steps.Circle(slices.Index(ends, best))
	}
	return [][]uint16{by(func(s candy.Solution) int32 { return s.Rounds }), by(func(s candy.Solution) int32 { return s.Gifts })}
}
