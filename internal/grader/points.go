package grader

import (
	"cmp"
	"math"
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/grader/roster"
)

// DefaultPoints is a full mark, unless the teacher or the roster gives another.
const DefaultPoints = 100

// A Marking turns results into points. The zero value gives the share of DefaultPoints.
type Marking struct {
	Full         float64
	AllOrNothing bool
}

// Points rounds down to a hundredth.
// There are none if the contestant was not judged, or had nothing to judge.
func (m Marking) Points(c *Contestant) (points float64, ok bool) {
	accepted := c.Count(check.Accepted)
	if !c.IsJudged() || slices.Contains(c.Review, NoSource) {
		return 0, false
	}
	if m.AllOrNothing && accepted < c.Valid() {
		return 0, true
	}
	// Whole numbers keep 0.29 from being rounded down to 0.28.
	millionths := int64(math.Round(cmp.Or(m.Full, DefaultPoints) * 1e6))
	hundredths := millionths * int64(accepted) / int64(c.Valid()) / 1e4
	return float64(hundredths) / 100, true
}

// Marks returns those for a roster, with no feedback yet.
func (b *Gradebook) Marks() (marks []roster.Mark) {
	for i, c := range b.Contestants {
		if points, ok := b.Marking.Points(c); ok {
			marks = append(marks, roster.Mark{Contestant: i, Points: points})
		}
	}
	return marks
}
