package candy

import (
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

// Admits reports whether a circle is within the limits.
func (l Limits) Admits(circle []uint16) bool {
	return l.CheckChildren(len(circle)) == nil && l.AdmitsCounts(circle)
}

// AdmitsCounts reports whether CheckCount finds no fault in any of the counts.
func (l Limits) AdmitsCounts(counts []uint16) bool {
	if len(counts) < 4 || l.OddCounts {
		return !slices.ContainsFunc(counts, func(count uint16) bool {
			return count%2 != 0 && !l.OddCounts || int(count) < l.MinCount || int(count) > l.MaxCount
		})
	}
	// Four counts are checked at once, in one 64-bit word. Half of a count leaves its top bit
	// free. We set that bit and subtract: the bit is cleared exactly when the result is negative.
	const ones = 0x0001_0001_0001_0001
	const tops = 0x8000_8000_8000_8000
	low := tops - uint64(l.MinCount/2)*ones
	high := tops + uint64(l.MaxCount/2)*ones
	lastFour := Four(counts[len(counts)-4:]) // These may overlap the four before them.
	allBits := lastFour
	within := (low + lastFour>>1) & (high - lastFour>>1)
	for ; len(counts) > 4; counts = counts[4:] {
		four := Four(counts)
		allBits |= four
		within &= (low + four>>1) & (high - four>>1)
	}
	return allBits&ones == 0 && within&tops == tops
}

// Four packs the first four counts into a word, first lowest. It compiles to one load.
func Four(counts []uint16) uint64 {
	_ = counts[3]
	return uint64(counts[0]) | uint64(counts[1])<<16 | uint64(counts[2])<<32 | uint64(counts[3])<<48
}

// CheckChildren returns the fault of a circle of n children, or nil.
func (l Limits) CheckChildren(n int) *Fault {
	if n < l.MinChildren || n > l.MaxChildren {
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
func Admit[T int | int32 | int64](buf []uint16, counts []T, l Limits) ([]uint16, *Fault) {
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
