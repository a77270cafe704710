package candy

import "slices"

// A Batch is circles laid end to end, so that nothing is allocated per circle.
// The zero value is empty and ready for use.
type Batch struct {
	counts []uint16
	ends   []int32
	work   int
}

// Add appends a copy of a circle.
func (b *Batch) Add(circle []uint16) {
	copy(b.Room(len(circle)), circle)
	b.Keep(len(circle))
}

// Room returns the place of the next circle, to be filled there instead of copied.
func (b *Batch) Room(n int) []uint16 {
	if cap(b.counts)-len(b.counts) < n {
		b.counts = slices.Grow(b.counts, max(n, len(b.counts)))
	}
	return b.counts[len(b.counts) : len(b.counts)+n]
}

// Keep appends the circle in Room(n).
func (b *Batch) Keep(n int) {
	b.counts = b.counts[:len(b.counts)+n]
	b.ends = append(b.ends, int32(len(b.counts)))
	b.work += Work(n)
}

// Len is the number of circles.
func (b *Batch) Len() int { return len(b.ends) }

// Children is the number of counts in all circles.
func (b *Batch) Children() int { return len(b.counts) }

// Work is the sum of the circles' Work.
func (b *Batch) Work() int { return b.work }

// Circle returns circle i, valid until Reset.
func (b *Batch) Circle(i int) []uint16 {
	if i == 0 {
		return b.counts[:b.ends[0]]
	}
	return b.counts[b.ends[i-1]:b.ends[i]]
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { *b = Batch{counts: b.counts[:0], ends: b.ends[:0]} }

// Work is a rough cost of solving a circle of n children, for cutting work into
// even pieces. Large circles can play more rounds, so it grows faster than n.
func Work(n int) int {
	n = min(n, MaxChildren)
	return 4 + n + n*n/512
}
