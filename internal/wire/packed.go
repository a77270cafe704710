package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
)

// countsAreNative says that the processor reads packed counts as they are: little-endian, at any address.
var countsAreNative = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// Packed is the PackedCases of a request, and then its results. It is reused, because
// the garbage of a request would cost a server half as much as solving it.
type Packed struct {
	// Solutions has room for the solution of each case that Admit has returned.
	Solutions []candy.Solution

	spans   []candy.Span
	total   uint64 // of the sizes
	counts  []byte
	results candyv1.PackedResults
}

var packedPool = sync.Pool{New: func() any { return new(Packed) }}

// Free ends the use of p, and of what its methods have returned.
func (p *Packed) Free() {
	p.spans = p.spans[:0]
	p.total = 0
	p.counts = nil
	emptyResults(&p.results)
	packedPool.Put(p)
}

// emptyResults keeps the memory of the numbers.
func emptyResults(r *candyv1.PackedResults) {
	*r = candyv1.PackedResults{Gifts: r.Gifts[:0], Rounds: r.Rounds[:0], FinalCandies: r.FinalCandies[:0]}
}

// merge reads a PackedCases. As in any protobuf, a later one adds its sizes, and replaces the counts.
func (p *Packed) merge(message []byte) (err error) {
	f := fields{message: message}
	for err == nil && f.next() {
		switch f.tag {
		case packedCounts:
			p.counts = f.bytes()
		case packedSizes:
			err = p.addSizes(f.bytes())
		case unpacked(packedSizes):
			err = p.addSizes(protowire.AppendVarint(nil, f.number))
		}
	}
	return cmp.Or(err, f.err)
}

func (p *Packed) addSizes(varints []byte) error {
	spans := slices.Grow(p.spans, min(len(varints), MaxCases-len(p.spans)))
	total := p.total
	for len(varints) > 0 {
		size, length := uint64(varints[0]), 1
		if size >= 0x80 {
			size, length = protowire.ConsumeVarint(varints)
		}
		if length < 0 {
			return errMalformed
		}
		if len(spans) == MaxCases {
			return errTooManyCases
		}
		// A span that overflows is never used, because checkLength then fails.
		spans = append(spans, candy.Span{Start: int32(total), Size: int32(size)})
		total += uint64(uint32(size))
		varints = varints[length:]
	}
	p.spans = spans
	p.total = total
	return nil
}

func (p *Packed) checkLength() error {
	if uint64(len(p.counts)) != 2*p.total {
		return fmt.Errorf("packed.counts has %d bytes, but packed.sizes adds up to %d counts, which take %d; "+
			"give each count 16 bits", len(p.counts), p.total, 2*p.total)
	}
	return nil
}

// Admit returns the cases that the limits admit. Their counts stay where they are in the message.
func (p *Packed) Admit(limits candy.Limits) *candy.Batch {
	batch := &candy.Batch{Counts: asCounts(p.counts), Spans: p.spans}
	fewest, most := int32(limits.MinChildren), int32(limits.MaxChildren)
	hasBadSize := func(span candy.Span) bool { return span.Size < fewest || span.Size > most }
	if !limits.AdmitsCounts(batch.Counts) || slices.ContainsFunc(batch.Spans, hasBadSize) {
		batch = p.refuse(batch, limits)
	}
	p.Solutions = slices.Grow(p.Solutions[:0], batch.Len())[:batch.Len()]
	return batch
}

// refuse adds an error for each bad case, and returns the others.
func (p *Packed) refuse(batch *candy.Batch, limits candy.Limits) *candy.Batch {
	admitted := &candy.Batch{Counts: batch.Counts}
	for i, span := range batch.Spans {
		if limits.Admits(batch.Circle(i)) {
			admitted.Spans = append(admitted.Spans, span)
			continue
		}
		_, fault := candy.Admit(nil, batch.Circle(i), limits)
		cause := &candyv1.CaseError{
			Reason:  candyv1.Reason(fault.Reason),
			Child:   int32(fault.Child),
			Message: fault.Message(ExtendedName),
		}
		p.results.Errors = append(p.results.Errors, &candyv1.PackedError{Index: new(int32(i)), Error: cause})
	}
	return admitted
}

// asCounts keeps the spare capacity of b, which saves the kernel a copy.
func asCounts(b []byte) []uint16 {
	if countsAreNative {
		return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(b))), cap(b)/2)[:len(b)/2]
	}
	counts := make([]uint16, len(b)/2)
	_, _ = binary.Decode(b, binary.LittleEndian, counts) // The lengths agree.
	return counts
}

// Results returns the response, after the Solutions have been filled in.
func (p *Packed) Results(giftsOnly bool) *candyv1.SolveBatchResponse {
	r := &p.results
	solutions := p.Solutions
	if r.Errors != nil {
		solutions = p.withRefused(solutions)
	}
	r.Gifts = column(r.Gifts, solutions, func(s candy.Solution) int32 { return s.Gifts })
	if !giftsOnly {
		r.Rounds = column(r.Rounds, solutions, func(s candy.Solution) int32 { return s.Rounds })
		r.FinalCandies = column(r.FinalCandies, solutions, func(s candy.Solution) int32 { return s.Final })
	}
	return &candyv1.SolveBatchResponse{Packed: r}
}

func column(numbers []int32, solutions []candy.Solution, field func(candy.Solution) int32) []int32 {
	for _, s := range solutions {
		numbers = append(numbers, field(s))
	}
	return numbers
}

// withRefused puts -1 in the place of each refused case.
func (p *Packed) withRefused(solved []candy.Solution) (all []candy.Solution) {
	for _, refused := range p.results.Errors {
		before := int(refused.GetIndex()) - len(all)
		all = append(all, solved[:before]...)
		all = append(all, candy.Solution{Gifts: -1, Rounds: -1, Final: -1})
		solved = solved[before:]
	}
	return append(all, solved...)
}

// PackRequest returns a packed SolveBatchRequest. The caller must free the buffer. The
// generated code would copy all the counts once more, into memory that is not reused.
func PackRequest(batch *candy.Batch, limits candy.Limits, giftsOnly bool) mem.Buffer {
	scratch := Buffers.Get(2 * batch.Len())
	defer Buffers.Put(scratch)
	sizes := (*scratch)[:0]
	countBytes := 0
	for _, span := range batch.Spans {
		sizes = binary.AppendUvarint(sizes, uint64(span.Size))
		countBytes += 2 * int(span.Size)
	}
	size := 1 + protowire.SizeBytes(len(sizes)) + 1 + protowire.SizeBytes(countBytes)

	const otherBytes = 16
	buffer := Buffers.Get(size + otherBytes + usualCopy)
	b := appendNumber((*buffer)[:0], requestLimits, int32(LimitsEnum(limits)))
	b = appendNumber(b, requestGiftsOnly, int32(protowire.EncodeBool(giftsOnly)))
	b = appendNumber(b, requestPacked, int32(size))
	b = appendNumber(b, packedSizes, int32(len(sizes)))
	b = append(b, sizes...)
	b = appendNumber(b, packedCounts, int32(countBytes))
	*buffer = appendCounts(b, batch)
	return mem.NewBuffer(buffer, Buffers)
}

// usualCopy is how many bytes are copied for any of the contest's cases. The copy then takes no branch
// that depends on a size, which would cost more than the extra bytes.
const usualCopy = 2 * 99

// appendCounts needs room in b for the counts, and for usualCopy bytes more.
func appendCounts(b []byte, batch *candy.Batch) []byte {
	if !countsAreNative {
		for i := range batch.Spans {
			b, _ = binary.Append(b, binary.LittleEndian, batch.Circle(i)) // It takes any slice of numbers.
		}
		return b
	}
	counts := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(batch.Counts))), 2*len(batch.Counts))
	end := len(b)
	b = b[:cap(b)]
	for _, span := range batch.Spans {
		start := 2 * int(span.Start)
		size := 2 * int(span.Size)
		copy(b[end:], counts[start:min(start+max(size, usualCopy), len(counts))])
		end += size
	}
	return b[:end]
}

// ErrNotPacked is the error for an empty response, which a server gives if it does not know packed cases.
var ErrNotPacked = errors.New("the server is too old to take packed cases; upgrade it")

// UnpackResponse fills in a solution for each case of a request.
// A refused case is an error, because callers send only admitted cases.
func UnpackResponse(b []byte, giftsOnly bool, solutions []candy.Solution) error {
	if len(b) == 0 {
		return ErrNotPacked
	}
	p := packedPool.Get().(*Packed)
	defer p.Free()
	r := &p.results
	merging := proto.UnmarshalOptions{Merge: true}
	if err := merging.Unmarshal(b, &candyv1.SolveBatchResponse{Packed: r}); err != nil {
		return err
	}
	n := len(solutions)
	switch {
	case r.Errors != nil:
		return errors.New("a valid case came back with no solution")
	case len(r.Gifts) != n, !giftsOnly && (len(r.Rounds) != n || len(r.FinalCandies) != n):
		return fmt.Errorf("it does not hold exactly %d results", n)
	}
	for i, gifts := range r.Gifts {
		solutions[i] = candy.Solution{Gifts: gifts}
		if !giftsOnly {
			solutions[i].Rounds = r.Rounds[i]
			solutions[i].Final = r.FinalCandies[i]
		}
	}
	return nil
}
