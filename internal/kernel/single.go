package kernel

import (
	"math"
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// slideRounds is how many rounds a single circle plays between two measurings.
const slideRounds = lanes

// A single is one circle that lies along the cells of a board. Its start is repeated after its end.
type single struct {
	size      int
	giftsOnly bool
	played    int
	base      int // what was subtracted from each half, to fit it in a byte

	finalHalf, rounds int
}

// SolveOne is Solve for a single circle.
func (s *Solver) SolveOne(circle []uint16, giftsOnly bool) candy.Solution {
	s.chooseOps()
	g := single{size: len(circle), giftsOnly: giftsOnly}
	// The board has whole rows for the circle, a row that a slide uses up, and a row that a slide reads.
	area := (g.size+lanes-1)/lanes*lanes + slideRounds + lanes
	s.words.cells = resize(s.words.cells, area)
	var sum int32
	for i, count := range circle {
		s.words.cells[i] = count / 2
		sum += int32(count / 2)
	}
	solved := s.words.playSingle(&g)
	if !solved {
		base := &s.words.profile.low
		g.base = int(slices.Min(base[:]))
		for lane := range base {
			base[lane] = uint16(g.base)
		}
		s.bytes.cells = resize(s.bytes.cells, area)
		chosen.narrow(s.bytes.cells, s.words.cells, base)
		s.bytes.playSingle(&g)
	}
	return solution(int32(g.size), sum, int32(g.finalHalf), int32(g.rounds))
}

// playSingle plays until the end of the game is known, and then returns true.
// It returns false if the game can move to bytes before that.
func (b *board[T]) playSingle(g *single) bool {
	cells := b.cells
	rows := cells[:len(cells)-slideRounds-lanes]
	for hasBefore := false; ; hasBefore = true {
		for n := g.size; n < len(cells); n *= 2 {
			copy(cells[n:], cells[:n])
		}
		var known laneSet
		if g.giftsOnly && hasBefore {
			known = b.measure(rows, b.before[slideRounds/2:], 0, ^T(0), &b.profile) // fact 5
		} else {
			known = b.measure(rows, cells[1:], 1, 1, &b.profile) // fact 4
		}
		low := slices.Min(b.profile.low[:])
		high := slices.Max(b.profile.high[:])
		if known == allLanes {
			g.finalHalf = g.base + int(high)
			switch {
			case g.giftsOnly:
			case low < high || !hasBefore:
				g.rounds = g.played + longestDip(cells[:g.size], high)
			default: // The game ended during the last slide.
				g.rounds = g.played - slideRounds + playOut(b.before[:g.size], high)
			}
			return true
		}
		if high-low <= math.MaxUint8 && b.holdsWords() {
			return false
		}
		b.before = append(b.before[:0], cells...)
		b.slide(cells[:len(cells)-lanes], slideRounds)
		g.played += slideRounds
	}
}

func (*board[T]) holdsWords() bool { return ^T(0) > math.MaxUint8 }

// longestDip returns the length of the longest run of children below high. A run may go round the circle.
func longestDip[T cell](halves []T, high T) int {
	first := slices.Index(halves, high)
	previous := first
	longest := 0
	for i := first; i < len(halves); i++ {
		if halves[i] == high {
			longest = max(longest, i-previous-1)
			previous = i
		}
	}
	return max(longest, first+len(halves)-previous-1)
}

// playOut plays until all halves are final, and returns the number of rounds.
func playOut[T cell](halves []T, final T) int {
	rounds := 0
	for slices.ContainsFunc(halves, func(half T) bool { return half != final }) {
		next := uint(halves[0])
		for i := len(halves) - 1; i >= 0; i-- {
			own := uint(halves[i])
			halves[i] = T((own + next + 1) / 2)
			next = own
		}
		rounds++
	}
	return rounds
}
