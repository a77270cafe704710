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

	"github.com/candyring/candyring/internal/candy"
)

// countsAreNative says that the processor reads packed counts as they are: little-endian, at any address.
var countsAreNative = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// Packed is the PackedCases of a request. It is reused, to save a server the garbage.
type Packed struct {
	// Solutions has room for the solution of each case that Admit has returned.
	Solutions []candy.Solution

	spans   []candy.Span
	total   uint64 // of the sizes
	counts  []byte
	refused []refusal
}

type refusal struct {
	index int
	fault *candy.Fault
}

var packedPool = sync.Pool{New: func() any { return new(Packed) }}

// Free ends the use of p, and of the batch that it has returned.
func (p *Packed) Free() {
	*p = Packed{Solutions: p.Solutions, spans: p.spans[:0]}
	packedPool.Put(p)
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
		size, length := readVarint(varints)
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
	hasBadSize := func(span candy.Span) bool { return !limits.AdmitsChildren(int(span.Size)) }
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
		p.refused = append(p.refused, refusal{i, fault})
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

// Results encodes a SolveBatchResponse, after the Solutions have been filled in.
func (p *Packed) Results(giftsOnly bool) []byte {
	solutions := p.Solutions
	var refusals []byte
	if p.refused != nil {
		solutions = p.withRefused(solutions)
	}
	for _, refused := range p.refused {
		refusals = beginField(refusals, packedError)
		start := len(refusals)
		refusals = appendNumber(refusals, packedErrorIndex, int32(refused.index))
		refusals = endField(appendError(refusals, packedErrorCause, refused.fault), start)
	}
	tags := columnTags(giftsOnly)
	size := len(tags)*(1+protowire.SizeBytes(4*len(solutions))) + len(refusals)
	b := appendNumber(make([]byte, 0, 1+protowire.SizeBytes(size)), responsePacked, int32(size))
	for _, tag := range tags {
		b = appendNumber(b, tag, int32(4*len(solutions)))
		for i := range solutions {
			b = binary.LittleEndian.AppendUint32(b, uint32(*cell(&solutions[i], tag)))
		}
	}
	return append(b, refusals...)
}

func columnTags(giftsOnly bool) []uint64 {
	if giftsOnly {
		return []uint64{packedGifts}
	}
	return []uint64{packedGifts, packedRounds, packedFinals}
}

// cell returns the number that a solution has in the column with this tag.
func cell(s *candy.Solution, tag uint64) *int32 {
	switch tag {
	case packedGifts:
		return &s.Gifts
	case packedRounds:
		return &s.Rounds
	}
	return &s.Final
}

// withRefused puts -1 in the place of each refused case.
func (p *Packed) withRefused(solved []candy.Solution) (all []candy.Solution) {
	for _, refused := range p.refused {
		before := refused.index - len(all)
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
	var results []byte
	f := fields{message: b}
	for f.next() {
		if f.tag == responsePacked {
			results = appendOrShare(results, f.bytes())
		}
	}
	clear(solutions)
	for _, tag := range columnTags(giftsOnly) {
		column, err := readColumn(results, tag)
		if err := cmp.Or(f.err, err); err != nil {
			return err
		}
		if len(column) != 4*len(solutions) {
			return fmt.Errorf("%d results came for %d cases", len(column)/4, len(solutions))
		}
		for i := range solutions {
			*cell(&solutions[i], tag) = int32(binary.LittleEndian.Uint32(column[4*i:]))
		}
	}
	return nil
}

// readColumn returns the bytes of a field of PackedResults, which protobuf allows to come in pieces.
func readColumn(results []byte, tag uint64) (column []byte, _ error) {
	f := fields{message: results}
	for f.next() {
		switch f.tag {
		case tag:
			column = appendOrShare(column, f.bytes())
		case tag&^7 | uint64(protowire.Fixed32Type):
			column = appendOrShare(column, results[f.end-4:f.end])
		case packedError:
			return nil, errors.New("a valid case came back with no solution")
		}
	}
	return column, f.err
}

// appendOrShare copies nothing if there is only one piece.
func appendOrShare(b, piece []byte) []byte {
	if b == nil {
		return slices.Clip(piece)
	}
	return append(b, piece...)
}
