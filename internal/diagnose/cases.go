package diagnose

import "slices"

const (
	// maxCost keeps the replay of one contestant's tests to about a second.
	maxCost = 500_000_000
	// minCost limits the number of cases to 20,000, because even a tiny case takes memory.
	minCost = maxCost / 20_000
)

// costOf is a circle's children times a generous estimate of its rounds.
func costOf(circle []uint16) int {
	spread := int(slices.Max(circle) - slices.Min(circle))
	return len(circle) * (len(circle) + spread)
}

// A CaseStore keeps the cases of tests for diagnosis, as long as they would be quick to replay.
// The zero value is ready for use.
type CaseStore struct {
	circles [][]uint16 // of the current test
	cost    int        // of the current test
	spent   int        // on earlier tests
}

// Add copies a case of the current test, and reports false if the test has become too large to keep.
func (s *CaseStore) Add(circle []uint16) bool {
	s.cost += max(minCost, costOf(circle))
	if s.spent+s.cost > maxCost {
		s.circles = nil
		return false
	}
	s.circles = append(s.circles, slices.Clone(circle))
	return true
}

// Keep ends the current test and returns its cases. It returns nil if the test was too large.
func (s *CaseStore) Keep() [][]uint16 {
	circles := s.circles
	s.spent = min(s.spent+s.cost, maxCost)
	s.Discard()
	return circles
}

// Discard ends the current test, and forgets it.
func (s *CaseStore) Discard() {
	s.circles = nil
	s.cost = 0
}
