package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/candy"
)

// fullWork makes a request of about 1,600 of the contest's cases and 170 KiB:
// enough to fill the kernel's lanes, and small enough to stay in a core's cache.
const fullWork = 100_000

// Full reports whether a batch is as large as a request should be.
func Full(batch *candy.Batch) bool {
	return batch.Len() >= MaxCases || batch.Work() >= fullWork
}

// RequestSize is the usual bound on what AppendRequest writes. Counts past 16,383 exceed it.
func RequestSize(batch *candy.Batch) int {
	return 4 + 8*batch.Len() + 2*batch.Children()
}

// AppendRequest encodes a SolveBatchRequest.
func AppendRequest(b []byte, batch *candy.Batch, limits candy.Limits, giftsOnly bool) []byte {
	b = appendNumber(b, requestLimits, int32(LimitsEnum(limits)))
	if giftsOnly {
		b = appendNumber(b, requestGiftsOnly, 1)
	}
	for i := range batch.Len() {
		b = appendCase(b, batch.Circle(i))
	}
	return b
}

func appendCase(b []byte, circle []uint16) []byte {
	if size := 2 * len(circle); size >= 8 && size+3 <= maxPair {
		b := append(b, byte(requestCase), byte(size+3)|0x80, byte((size+3)>>7), byte(caseCandies), byte(size)|0x80, byte(size>>7))
		b = slices.Grow(b, size)
		if putPairs(b[len(b):len(b)+size], circle) {
			return b[:len(b)+size]
		}
	}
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

// DecodeResponse reads the SolveBatchResponse to a request of n admitted cases.
func DecodeResponse(b []byte, n int) ([]candy.Solution, error) {
	solutions := make([]candy.Solution, 0, n)
	f := fields{message: b}
	for f.next() {
		if f.tag != responseResult {
			continue
		}
		s, err := decodeResult(f.bytes())
		if err != nil {
			return nil, err
		}
		solutions = append(solutions, s)
	}
	if f.err == nil && len(solutions) != n {
		return nil, fmt.Errorf("%d results came for %d cases", len(solutions), n)
	}
	return solutions, f.err
}

func decodeResult(b []byte) (s candy.Solution, err error) {
	solved := false
	f := fields{message: b}
	for f.next() {
		switch f.tag {
		case resultError:
			s, solved = candy.Solution{}, false
		case resultSolution:
			inner := fields{message: f.bytes()}
			for inner.next() {
				switch inner.tag {
				case solutionGifts:
					s.Gifts, solved = int32(inner.number), true
				case solutionRounds:
					s.Rounds = int32(inner.number)
				case solutionFinal:
					s.Final = int32(inner.number)
				}
			}
			if inner.err != nil {
				return s, inner.err
			}
		}
	}
	if !solved {
		return s, cmp.Or(f.err, errUnsolved)
	}
	return s, f.err
}

var errUnsolved = errors.New("a valid case came back with no solution")
