package generate

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/mistake"
)

// Suite returns a small set of cases that wrong programs fail. The sample comes first, and
// the others follow from small to large. A plain simulator solves each in well under a second.
func Suite(dialect judgefile.Dialect, seed uint64) [][]uint16 {
	dialect = dialect.ForSuite()
	limits := dialect.Limits
	// The long games have at most this many children, so that they stay quick.
	large := min(limits.MaxChildren, 100)

	circles := slices.Concat(corners(limits), equalityTraps(limits, large), longestGames(limits, large))
	if limits.OddCounts {
		circles = append(circles, oddTraps...)
	}
	for _, m := range mistake.Visible(dialect) {
		circles = append(circles, m.Case)
	}
	g := New(limits, seed)
	for _, shape := range []Shape{Random, Random, Step, NearEqual} {
		circles = append(circles, g.Circle(nil, shape, 5, min(30, large)))
		circles = append(circles, g.Circle(nil, shape, max(large-20, large/2), large))
	}
	circles = append(circles, g.Circle(nil, Random, large, large))

	sample := []uint16{2, 2, 4}
	circles = slices.DeleteFunc(circles, func(circle []uint16) bool { return slices.Equal(circle, sample) })
	slices.SortFunc(circles, func(a, b []uint16) int { return cmp.Or(Compare(a, b), slices.Compare(a, b)) })
	circles = slices.CompactFunc(circles, slices.Equal)
	return slices.Insert(circles, 0, sample)
}

// corners returns circles with the smallest and the largest N and counts.
func corners(limits candy.Limits) [][]uint16 {
	high := uint16(limits.MaxCount)
	nearlyAllHigh := slices.Repeat([]uint16{high, high - 2, high - 4, high}, limits.MaxChildren)
	return [][]uint16{
		limits.Step(0, limits.MinChildren),
		limits.Step(limits.MinChildren, limits.MinChildren),
		limits.Step(1, limits.MinChildren+1),
		limits.Step(1, 3),
		limits.Step(limits.MaxChildren, limits.MaxChildren),
		nearlyAllHigh[:limits.MaxChildren],
	}
}

// equalityTraps returns circles that catch a wrong test for equality.
func equalityTraps(limits candy.Limits, large int) [][]uint16 {
	low := uint16(limits.MinCount)
	high := uint16(limits.MaxCount)
	return [][]uint16{
		// Only one child differs. This catches a test that compares too few children.
		{4, 2, 2, 2, 2},
		{2, 2, 4, 2, 2},
		{2, 2, 2, 2, 4},
		// All counts are equal and odd before the first top-up.
		slices.Repeat([]uint16{low, high}, large/2),
		slices.Repeat([]uint16{high - 2, high}, 5),
	}
}

// oddTraps catch a program that puts the first top-up in the wrong place.
var oddTraps = [][]uint16{
	{3, 3, 3},       // equal without it
	{29, 30},        // equal only with it
	{1, 2, 3, 7, 9}, // some rounds follow it
}

// longestGames returns the step of n children with the most rounds, and the one with the most gifts.
func longestGames(limits candy.Limits, n int) [][]uint16 {
	var steps, toppedUp candy.Batch
	for high := 1; high < n; high++ {
		steps.Add(limits.Step(high, n))
	}
	solutions := make([]candy.Solution, steps.Len())
	toppedUp.SetToppedUp(&steps)
	new(kernel.Solver).Solve(&toppedUp, false, solutions)
	var mostRounds, mostGifts int
	for i, s := range solutions {
		if s.Rounds > solutions[mostRounds].Rounds {
			mostRounds = i
		}
		if s.Gifts > solutions[mostGifts].Gifts {
			mostGifts = i
		}
	}
	return [][]uint16{steps.Circle(mostRounds), steps.Circle(mostGifts)}
}

// A File is the text of a test.
type File struct{ Input, Answer []byte }

// Files returns a suite as text. Its answers come from the literal simulator.
func Files(dialect judgefile.Dialect, seed uint64) (files []File) {
	format := dialect.Format
	for _, circles := range Tests(format, Suite(dialect, seed)) {
		file := File{Input: format.AppendFile(nil, circles...)}
		for _, circle := range circles {
			file.Answer = format.AppendAnswer(file.Answer, candy.Play(circle))
		}
		files = append(files, file)
	}
	return files
}

// Tests divides a suite's circles among input files. The sample has a file of its own.
func Tests(format *judgefile.Format, suite [][]uint16) [][][]uint16 {
	tests := [][][]uint16{suite[:1]}
	return slices.AppendSeq(tests, slices.Chunk(suite[1:], format.CasesPerTest))
}
