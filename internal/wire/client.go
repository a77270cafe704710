package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/candy"
)

// usualCopy is how many bytes are copied for any of the contest's cases. The copy then takes no branch
// that depends on a size, which would cost more than the extra bytes.
const usualCopy = 2 * 99

// EncodeRequest returns a SolveBatchRequest. The batch must not be empty. The caller must free the buffer.
func EncodeRequest(batch *candy.Batch, limits candy.Limits, giftsOnly bool) mem.Buffer {
	first := batch.Spans[0].Start
	var end int32
	size := usualCopy
	for _, span := range batch.Spans {
		first = min(first, span.Start)
		end = max(end, span.Start+span.Size)
		size += caseHeaderSize + 2*int(span.Size)
	}
	// One long array is converted, with whatever lies between the circles.
	counts := batch.Counts[first:end]
	pairs := Buffers.Get(2*len(counts) + usualCopy)
	defer Buffers.Put(pairs)
	allFit := putPairs((*pairs)[:2*len(counts)], counts)

	buffer := Buffers.Get(size)
	b := (*buffer)[:0]
	for i, span := range batch.Spans {
		if allFit && span.Size <= maxPairCase {
			b = appendCaseInPairs(b, (*pairs)[2*(span.Start-first):], int(span.Size))
		} else {
			b = appendCase(b, batch.Circle(i))
		}
	}
	b = appendNumber(b, requestLimits, int32(LimitsEnum(limits)))
	if giftsOnly {
		b = appendNumber(b, requestGiftsOnly, 1)
	}
	*buffer = b
	return mem.NewBuffer(buffer, Buffers)
}

func appendCase(b []byte, circle []uint16) []byte {
	size := 0
	for _, count := range circle {
		size += protowire.SizeVarint(uint64(count))
	}
	b = appendNumber(b, requestCase, int32(1+protowire.SizeBytes(size)))
	b = appendNumber(b, caseCandies, int32(size))
	for _, count := range circle {
		b = protowire.AppendVarint(b, uint64(count))
	}
	return b
}

// appendCaseInPairs is the fast path of appendCase, for the n children that pairs starts with.
func appendCaseInPairs(b, pairs []byte, n int) []byte {
	start := len(b)
	b = slices.Grow(b, 8)
	binary.LittleEndian.PutUint64(b[start:start+8], caseHeader(n))
	b = append(b[:start+caseHeaderSize], pairs[:max(2*n, usualCopy)]...)
	return b[:start+caseHeaderSize+2*n]
}

// DecodeResponse reads a SolveBatchResponse into solutions, which has an element for each case
// of the request. A refused case is an error, because callers send only admitted cases.
func DecodeResponse(b []byte, solutions []candy.Solution) error {
	results, rest := readTriples(b, solutions)
	f := fields{message: rest}
	for f.next() {
		if f.tag != responseResult {
			continue
		}
		s, err := decodeResult(f.bytes())
		if err != nil {
			return err
		}
		if results < len(solutions) {
			solutions[results] = s
		}
		results++
	}
	if f.err == nil && results != len(solutions) {
		return fmt.Errorf("%d results came for %d cases", results, len(solutions))
	}
	return f.err
}

var errUnsolved = errors.New("a valid case came back with no solution")

func decodeResult(b []byte) (candy.Solution, error) {
	var s candy.Solution
	solved := false
	f := fields{message: b}
	for f.next() {
		switch f.tag {
		case resultError: // In a oneof, the last field replaces the earlier ones.
			s = candy.Solution{}
			solved = false
		case resultSolution:
			hasGifts, err := mergeSolution(&s, f.bytes())
			if err != nil {
				return s, err
			}
			solved = solved || hasGifts
		}
	}
	if !solved {
		return s, cmp.Or(f.err, errUnsolved)
	}
	return s, f.err
}

// mergeSolution copies the fields of a Solution message to s.
func mergeSolution(s *candy.Solution, b []byte) (hasGifts bool, err error) {
	f := fields{message: b}
	for f.next() {
		switch f.tag {
		case solutionGifts:
			s.Gifts = int32(f.number)
			hasGifts = true
		case solutionRounds:
			s.Rounds = int32(f.number)
		case solutionFinal:
			s.Final = int32(f.number)
		}
	}
	return hasGifts, f.err
}

// RetryDelay reports whether an error is that of a full server, and how long that asks its caller to wait.
func RetryDelay(err error) (delay time.Duration, full bool) {
	if status.Code(err) != codes.Unavailable {
		return 0, false
	}
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return info.GetRetryDelay().AsDuration(), true
		}
	}
	return 0, false
}
