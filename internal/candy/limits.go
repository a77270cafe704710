package candy

import (
	"fmt"
	"math"
	"slices"
)

// Limits says which circles are admitted.
type Limits struct {
	MinChildren, MaxChildren int
	MinCount, MaxCount       int
	// OddCounts admits odd counts too. Each is topped up before the game, which is neither a round nor a gift.
	OddCounts bool
}

// Extended returns the widest limits that treat odd counts as these do.
func (l Limits) Extended() Limits {
	widest := Extended
	widest.OddCounts = l.OddCounts
	return widest
}

// Stride is the distance from one admitted count to the next.
func (l Limits) Stride() int {
	if l.OddCounts {
		return 1
	}
	return 2
}

// MaxChildren is the largest circle that any limits admit.
const MaxChildren = 10_000

var (
	// Judge is the contest statement's limits.
	Judge = Limits{MinChildren: 3, MaxChildren: 99, MinCount: 2, MaxCount: 1000}
	// Extended admits other judges' data. Its counts fit in 16 bits, and its gifts in 31 bits.
	Extended = Limits{MinChildren: 1, MaxChildren: MaxChildren, MinCount: 0, MaxCount: 65_534}
)

// Narrow converts a count to 16 bits. A count that does not fit becomes 65,535,
// which all limits refuse. Otherwise 65,540 would be read as 4.
func Narrow(count int64) uint16 {
	return uint16(min(uint64(count), math.MaxUint16))
}

// CheckChildren returns the fault of a circle of n children, or nil.
func (l Limits) CheckChildren(n int) *Fault {
	if !l.AdmitsChildren(n) {
		return &Fault{Reason: ChildrenOutOfRange, Value: int64(n), Limits: l}
	}
	return nil
}

// CheckCount returns the fault of one child's count, or nil.
func (l Limits) CheckCount(child int, count int64) *Fault {
	switch {
	case count < int64(l.MinCount) || count > int64(l.MaxCount):
		return &Fault{Reason: CountOutOfRange, Child: child, Value: count, Limits: l}
	case count%2 != 0 && !l.OddCounts:
		return &Fault{Reason: OddCount, Child: child, Value: count, Limits: l}
	}
	return nil
}

// Admit converts counts to a circle, reusing buf's memory.
// If the limits refuse the counts, it also returns their first fault.
func Admit[T int | int32 | int64 | uint16](buf []uint16, counts []T, l Limits) ([]uint16, *Fault) {
	if len(counts) > MaxChildren {
		return buf, l.CheckChildren(len(counts))
	}
	circle := slices.Grow(buf[:0], len(counts))[:len(counts)]
	for i, count := range counts {
		circle[i] = Narrow(int64(count))
	}
	if l.Admits(circle) {
		return circle, nil
	}
	fault := l.CheckChildren(len(counts))
	for i := 0; fault == nil; i++ {
		fault = l.CheckCount(i+1, int64(counts[i]))
	}
	fault.Extendable = l.Extended().Admits(circle)
	return circle, fault
}

// Step returns a circle of n children. The first high children have the largest count,
// and the others have the smallest. We know of no shape that plays longer.
func (l Limits) Step(high, n int) []uint16 {
	circle := slices.Repeat([]uint16{uint16(l.MinCount)}, n)
	for child := range high {
		circle[child] = uint16(l.MaxCount)
	}
	return circle
}

// vectorCounts is how many counts admitsEven takes at a time.
const vectorCounts = 16

// admitsEven reports whether all counts are even, and from low to low+span. The number of counts
// is a multiple of vectorCounts, and not 0. It is a vector loop if the processor has one.
var admitsEven = admitsEvenGo

func admitsEvenGo(counts []uint16, low, span uint16) bool {
	var allBits, highest uint16
	for _, count := range counts {
		allBits |= count
		highest = max(highest, count-low)
	}
	return allBits%2 == 0 && highest <= span
}

// Admits reports whether a circle is within the limits.
func (l Limits) Admits(circle []uint16) bool {
	return l.AdmitsChildren(len(circle)) && l.AdmitsCounts(circle)
}

// AdmitsChildren reports whether a circle may have n children.
func (l Limits) AdmitsChildren(n int) bool { return l.MinChildren <= n && n <= l.MaxChildren }

// AdmitsCounts reports whether CheckCount finds no fault in any of the counts.
func (l Limits) AdmitsCounts(counts []uint16) bool {
	if l.OddCounts {
		return !slices.ContainsFunc(counts, func(count uint16) bool {
			return int(count) < l.MinCount || int(count) > l.MaxCount
		})
	}
	low := uint16(l.MinCount)
	span := uint16(l.MaxCount - l.MinCount)
	if len(counts) < vectorCounts {
		return admitsEvenGo(counts, low, span)
	}
	whole := counts[:len(counts)/vectorCounts*vectorCounts]
	last := counts[len(counts)-vectorCounts:] // These may overlap the others.
	return admitsEven(whole, low, span) && admitsEven(last, low, span)
}

// A Reason is a kind of Fault. The values are those of the API's enum.
type Reason int

// The reasons, in the order in which they are checked.
const (
	ChildrenOutOfRange Reason = iota + 1
	CountOutOfRange
	OddCount
)

// A Fault says why some limits refuse a circle.
type Fault struct {
	Reason     Reason
	Child      int   // from 1; 0 when the fault is in N
	Value      int64 // N, or that child's count
	Limits     Limits
	Extendable bool // Extended admits the whole circle
}

// Message describes the fault. If Extended admits the circle, the message says
// so, and uses extendedName for it: a flag, an enum value or a Go name.
func (f *Fault) Message(extendedName string) string {
	l := f.Limits
	var text string
	switch f.Reason {
	case ChildrenOutOfRange:
		text = fmt.Sprintf("N is %d, outside %d to %d", f.Value, l.MinChildren, l.MaxChildren)
	case CountOutOfRange:
		text = fmt.Sprintf("child %d has %d, outside %d to %d", f.Child, f.Value, l.MinCount, l.MaxCount)
	case OddCount:
		text = fmt.Sprintf("child %d has %d, an odd count", f.Child, f.Value)
	}
	if f.Extendable {
		text += "; " + extendedName + " admits this case"
	}
	return text
}
