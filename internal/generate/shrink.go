package generate

import (
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// A count up to smallCount is tried at every lower value. A larger count is tried at only a few.
const smallCount = 40

type shrinker struct {
	circle []uint16
	limits candy.Limits
	fails  func([]uint16) bool
}

// Shrink makes a failing circle smaller until no child can be dropped and no count lowered.
func Shrink(circle []uint16, limits candy.Limits, fails func([]uint16) bool) []uint16 {
	s := shrinker{circle: circle, limits: limits, fails: fails}
	s.trySmallCircles()
	for {
		before := s.circle
		s.dropChildren()
		s.lowerTogether()
		if slices.Equal(before, s.circle) {
			s.lowerEachChild()
		}
		if slices.Equal(before, s.circle) {
			return s.circle
		}
	}
}

// trySmallCircles is needed because small steps cannot always lead from a large case to a small one.
func (s *shrinker) trySmallCircles() {
	for _, small := range Small(s.limits) {
		if Compare(small, s.circle) >= 0 {
			return
		}
		s.adopt(small)
	}
}

// lowerTogether lowers all counts at once, and then each set of equal counts.
// Some failures need counts that stay equal, or equally far apart.
func (s *shrinker) lowerTogether() {
	s.lower(func(int) bool { return true })
	for _, count := range slices.Compact(slices.Sorted(slices.Values(s.circle))) {
		before := s.circle
		s.lower(func(i int) bool { return before[i] == count })
	}
}

func (s *shrinker) lowerEachChild() {
	for child := range s.circle {
		s.lower(func(i int) bool { return i == child })
	}
}

// adopt replaces the circle if the program fails the candidate too, and reports whether it did.
func (s *shrinker) adopt(candidate []uint16) bool {
	ok := s.limits.Admits(candidate) && s.fails(candidate)
	if ok {
		s.circle = candidate
	}
	return ok
}

// dropChildren tries to remove runs of children. The runs halve in length, and end with 2 and 1.
func (s *shrinker) dropChildren() {
	for run := len(s.circle) / 2; run > 0; run = max(run/2, min(run-1, 2)) {
		for i := 0; i+run <= len(s.circle); {
			adopted := s.adopt(slices.Concat(s.circle[:i], s.circle[i+run:]))
			if !adopted {
				i += run
			}
		}
	}
}

// lower takes the same number of candies from each chosen child, and as many as it can.
func (s *shrinker) lower(chosen func(i int) bool) {
	stride := s.limits.Stride()
	least := s.limits.MaxCount
	for i, count := range s.circle {
		if chosen(i) {
			least = min(least, int(count))
		}
	}
	for by := least - s.limits.MinCount; by > 0; {
		candidate := slices.Clone(s.circle)
		for i := range candidate {
			if chosen(i) {
				candidate[i] -= uint16(by)
			}
		}
		adopted := s.adopt(candidate)
		switch {
		case adopted:
			least -= by
			by = min(by, least-s.limits.MinCount)
		case least <= smallCount:
			by -= stride
		default:
			by = by / 2 / stride * stride
		}
	}
}
