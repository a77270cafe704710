package candy

import "slices"

// A Batch holds many circles in one array, so that no circle needs an allocation of its own.
// The zero value is empty and ready for use.
type Batch struct {
	// Counts holds the circles. Other numbers may lie between them, so
	// a lexer's output can be used where it is, without being copied.
	Counts []uint16
	// Spans says where each circle is.
	Spans []Span
}

// A Span is the place of one circle in a batch's Counts.
type Span struct {
	Start, Size int32
}

// Add appends a copy of a circle.
func (b *Batch) Add(circle []uint16) {
	copy(b.Reserve(len(circle)), circle)
	b.Commit(len(circle))
}

// Reserve returns space for a circle of n children. The caller fills it in, and then calls Commit.
func (b *Batch) Reserve(n int) []uint16 {
	used := len(b.Counts)
	if cap(b.Counts)-used < n {
		b.Counts = slices.Grow(b.Counts, max(n, used))
	}
	return b.Counts[used : used+n]
}

// Commit appends the circle that was written to Reserve(n).
func (b *Batch) Commit(n int) {
	b.Spans = append(b.Spans, Span{Start: int32(len(b.Counts)), Size: int32(n)})
	b.Counts = b.Counts[:len(b.Counts)+n]
}

// Len returns the number of circles.
func (b *Batch) Len() int { return len(b.Spans) }

// Circle returns circle i. The slice is valid until Reset.
func (b *Batch) Circle(i int) []uint16 {
	span := b.Spans[i]
	return b.Counts[span.Start : span.Start+span.Size]
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() {
	b.Counts = b.Counts[:0]
	b.Spans = b.Spans[:0]
}

// SetToppedUp makes b a copy of another batch, with each odd count topped up.
func (b *Batch) SetToppedUp(other *Batch) {
	b.Spans = append(b.Spans[:0], other.Spans...)
	b.Counts = AppendToppedUp(b.Counts[:0], other.Counts)
}

// A Part is some consecutive circles of a batch. It shares the batch's memory.
type Part struct {
	Batch
	From, To int // in the whole batch
}

// Split cuts the batch into parts. A part ends when it has maxCases circles, or at least maxWork of Work.
func (b *Batch) Split(maxWork, maxCases int) []Part {
	var parts []Part
	for from := 0; from < b.Len(); {
		spans := b.Spans[from:min(from+maxCases, b.Len())]
		spans = spans[:countUpTo(spans, maxWork)]
		to := from + len(spans)
		parts = append(parts, Part{Batch: Batch{Counts: b.Counts, Spans: spans}, From: from, To: to})
		from = to
	}
	return parts
}

// Work returns the sum of Work over the circles.
func (b *Batch) Work() (work int) {
	for _, span := range b.Spans {
		work += Work(int(span.Size))
	}
	return work
}

// countUpTo returns how many of the circles it takes to reach some Work.
func countUpTo(spans []Span, work int) int {
	for i, span := range spans {
		work -= Work(int(span.Size))
		if work <= 0 {
			return i + 1
		}
	}
	return len(spans)
}

// Work estimates the cost of solving a circle of n children, so that work can be cut into equal parts.
// It grows faster than n, because a large circle can play more rounds. A case of the contest averages 62.
func Work(n int) int {
	size := uint(min(n, MaxChildren))
	return int(4 + size + size*size/512)
}
