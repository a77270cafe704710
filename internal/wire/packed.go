package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
)

// countsAreNative says that the processor reads packed counts as they are: little-endian, at any address.
var countsAreNative = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// Packed is the PackedCases of a request.
type Packed struct {
	spans  []candy.Span
	total  uint64 // of the sizes
	counts []byte

	refused []*candyv1.PackedError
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
	p.spans = slices.Grow(p.spans, min(len(varints), MaxCases-len(p.spans)))
	for len(varints) > 0 {
		size, length := readVarint(varints)
		if length < 0 {
			return errMalformed
		}
		if len(p.spans) == MaxCases {
			return errTooManyCases
		}
		// A span that overflows is never used, because checkLength then fails.
		p.spans = append(p.spans, candy.Span{Start: int32(p.total), Size: int32(size)})
		p.total += uint64(uint32(size))
		varints = varints[length:]
	}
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
	hasBadSize := func(span candy.Span) bool { return !limits.AdmitsChildren(int(span.Size)) }
	if limits.AdmitsCounts(batch.Counts) && !slices.ContainsFunc(batch.Spans, hasBadSize) {
		return batch
	}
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
		p.refused = append(p.refused, &candyv1.PackedError{Index: new(int32(i)), Error: cause})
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

// Results takes the solutions of the batch that Admit returned.
func (p *Packed) Results(solutions []candy.Solution, giftsOnly bool) *candyv1.SolveBatchResponse {
	if p.refused != nil {
		solutions = p.withRefused(solutions)
	}
	results := &candyv1.PackedResults{Gifts: make([]int32, len(solutions)), Errors: p.refused}
	for i, s := range solutions {
		results.Gifts[i] = s.Gifts
	}
	if !giftsOnly {
		results.Rounds = make([]int32, len(solutions))
		results.FinalCandies = make([]int32, len(solutions))
		for i, s := range solutions {
			results.Rounds[i] = s.Rounds
			results.FinalCandies[i] = s.Final
		}
	}
	return &candyv1.SolveBatchResponse{Packed: results}
}

// withRefused puts -1 in the place of each refused case.
func (p *Packed) withRefused(solved []candy.Solution) (all []candy.Solution) {
	for _, refused := range p.refused {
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
	sizes := make([]byte, 0, batch.Len())
	countBytes := 0
	for _, span := range batch.Spans {
		sizes = binary.AppendUvarint(sizes, uint64(span.Size))
		countBytes += 2 * int(span.Size)
	}
	size := 1 + protowire.SizeBytes(len(sizes)) + 1 + protowire.SizeBytes(countBytes)

	const otherBytes = 16
	buffer := Buffers.Get(size + otherBytes)
	b := appendNumber((*buffer)[:0], requestLimits, int32(LimitsEnum(limits)))
	b = appendNumber(b, requestGiftsOnly, int32(protowire.EncodeBool(giftsOnly)))
	b = appendNumber(b, requestPacked, int32(size))
	b = appendNumber(b, packedSizes, int32(len(sizes)))
	b = append(b, sizes...)
	b = appendNumber(b, packedCounts, int32(countBytes))
	*buffer = appendCounts(b, batch)
	return mem.NewBuffer(buffer, Buffers)
}

func appendCounts(b []byte, batch *candy.Batch) []byte {
	for i := range batch.Spans {
		circle := batch.Circle(i)
		if countsAreNative {
			b = append(b, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(circle))), 2*len(circle))...)
		} else {
			b, _ = binary.Append(b, binary.LittleEndian, circle) // It takes any slice of numbers.
		}
	}
	return b
}

// UnpackResults fills in a solution for each case of a request.
// A refused case is an error, because callers send only admitted cases.
func UnpackResults(results *candyv1.PackedResults, giftsOnly bool, solutions []candy.Solution) error {
	gifts := results.GetGifts()
	rounds := results.GetRounds()
	finals := results.GetFinalCandies()
	switch {
	case len(results.GetErrors()) > 0:
		return errors.New("a valid case came back with no solution")
	case len(gifts) != len(solutions), !giftsOnly && (len(rounds) != len(gifts) || len(finals) != len(gifts)):
		return fmt.Errorf("it does not hold exactly %d results", len(solutions))
	}
	for i := range solutions {
		solutions[i] = candy.Solution{Gifts: gifts[i]}
		if !giftsOnly {
			solutions[i].Rounds = rounds[i]
			solutions[i].Final = finals[i]
		}
	}
	return nil
}
