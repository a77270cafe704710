// Package kernel is the fast simulator. [Solver.Solve] gives the same results as candy.Play, and
// knows nothing of files or the network. docs/algorithm.md proves the five facts
// that it depends on:
//
//  1. In halves of counts, a round is an average with the next child, rounded up.
//  2. The gifts are what all children hold at the end, minus what they held at the start.
//  3. Subtracting one number from every half changes nothing else. So halves
//     that lie within 255 of each other fit in bytes.
//  4. A circle is smooth when neighbours differ by at most 1. A smooth circle ends at its
//     maximum, after as many rounds as its longest run of children below the maximum.
//  5. When no child has less than the child k places further on had 2k rounds earlier,
//     the maximum will never fall. That happens long before the end, and decides the gifts.
package kernel

import (
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

const (
	// maxLaneSize is the largest circle that is played in a group. A group of larger circles
	// would not fit in the first-level cache, and one such circle fills the vectors well by itself.
	maxLaneSize = 256
	// minGroup is the fewest circles that are played as a group. Fewer are solved sooner one by one.
	minGroup = 5
	// overread is how far past the start of a circle transpose may read, in counts.
	overread = maxLaneSize
)

// A Solver holds the memory that solving needs. The zero value is ready for
// use, by one goroutine at a time.
type Solver struct {
	words  board[uint16]
	bytes  board[uint8]
	group  group
	order  []int32
	padded []uint16
}

// Solve sets solutions[i] to the solution of the batch's circle i. The circles
// must be within candy.Extended. With giftsOnly, Rounds is 0.
func (s *Solver) Solve(batch *candy.Batch, giftsOnly bool, solutions []candy.Solution) {
	s.chooseOps()
	order := s.sortBySize(batch.Spans)
	for len(order) > 0 && batch.Spans[order[0]].Size > maxLaneSize {
		solutions[order[0]] = s.SolveOne(batch.Circle(int(order[0])), giftsOnly)
		order = order[1:]
	}
	if len(order) >= minGroup {
		counts := s.withPadding(batch.Counts)
		for len(order) >= minGroup {
			for len(order) < lanes {
				order = append(order, order[len(order)-1]) // Spare lanes play the last circle again.
			}
			circles := (*[lanes]int32)(order)
			s.loadGroup(counts, batch.Spans, circles)
			if giftsOnly {
				s.playForGifts()
			} else {
				s.playForRounds()
			}
			s.group.writeSolutions(circles, solutions)
			order = order[lanes:]
		}
	}
	for _, i := range order {
		solutions[i] = s.SolveOne(batch.Circle(int(i)), giftsOnly)
	}
}

func (s *Solver) chooseOps() {
	s.words.ops = &chosen.words
	s.bytes.ops = &chosen.bytes
}

// sortBySize returns the indexes of the circles, largest first. All sizes above maxLaneSize count as equal.
func (s *Solver) sortBySize(spans []candy.Span) []int32 {
	const ranks = maxLaneSize + 2
	rank := func(span candy.Span) uint32 { return ranks - 1 - min(uint32(span.Size), ranks-1) }
	var next [ranks]int32 // first the number of circles of each rank, and then where the next one goes
	for _, span := range spans {
		next[rank(span)]++
	}
	var total int32
	for r, n := range &next {
		next[r] = total
		total += n
	}
	order := resize(s.order, len(spans)+lanes)[:len(spans)] // There is room to fill the last group.
	for i, span := range spans {
		r := rank(span)
		order[next[r]] = int32(i)
		next[r]++
	}
	s.order = order
	return order
}

// withPadding returns the counts, followed by enough memory for transpose to read. It rarely copies them.
func (s *Solver) withPadding(counts []uint16) []uint16 {
	size := len(counts) + overread
	if cap(counts) >= size {
		return counts[:size]
	}
	s.padded = resize(s.padded, size)
	copy(s.padded, counts)
	return s.padded
}

// A board holds games in progress, as halves in cells of one width.
type board[T cell] struct {
	*ops[T]
	cells   []T
	before  []T // the cells before the latest sweep or slide
	endings []T // for each game that has ended, its cells before the last sweep
	profile profile[T]
}

// solution returns the end of a game of n children, whose halves added up to sum at the start.
func solution(n, sum, finalHalf, rounds int32) candy.Solution {
	return candy.Solution{Gifts: 2 * (finalHalf*n - sum), Rounds: rounds, Final: 2 * finalHalf}
}

// resize returns a slice of n elements with any values. It reuses s's memory if it can.
func resize[T cell | int32](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
