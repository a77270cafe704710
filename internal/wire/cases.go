package wire

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/candy"
)

// Cases is one part of a Request, decoded. The zero value is ready for use, and
// keeps its memory from one part to the next.
type Cases struct {
	Batch candy.Batch // the cases that the limits admit

	entries []entry // every case
	ids     []byte
	circle  []uint16
	counts  counts
}

type entry struct {
	idSize int
	fault  *candy.Fault
}

// Refused is the number of cases that are not in the Batch.
func (c *Cases) Refused() int { return len(c.entries) - c.Batch.Len() }

// Decode reads a part that SplitRequest returned.
func (c *Cases) Decode(part []byte, limits candy.Limits) error {
	c.Batch.Reset()
	c.entries, c.ids = c.entries[:0], c.ids[:0]
	f := fields{message: part}
	for f.next() {
		if f.tag != requestCase || c.addPairs(f.bytes(), limits) {
			continue
		}
		if err := c.add(f.bytes(), limits); err != nil {
			return err
		}
	}
	return f.err
}

// addPairs takes a good case in the form that AppendRequest writes, and no other.
func (c *Cases) addPairs(b []byte, limits candy.Limits) bool {
	size := len(b) - 3
	if size < 8 || size > maxPair || size%2 != 0 || b[0] != byte(caseCandies) || b[1] != byte(size)|0x80 || b[2] != byte(size>>7) {
		return false
	}
	circle := c.Batch.Room(size / 2)
	if !getPairs(circle, b[3:]) || !limits.Admits(circle) {
		return false
	}
	c.Batch.Keep(len(circle))
	c.entries = append(c.entries, entry{})
	return true
}

func (c *Cases) add(b []byte, limits candy.Limits) error {
	var id []byte
	c.counts = counts{values: c.counts.values[:0]}
	f := fields{message: b}
	for f.next() {
		if f.tag == caseID {
			if id = f.bytes(); !utf8.Valid(id) {
				return errors.New("a case's id is not UTF-8")
			}
		} else if !c.counts.read(&f, caseCandies) {
			return errMalformed
		}
	}
	if f.err != nil {
		return f.err
	}
	if len(id) > MaxID {
		return fmt.Errorf("a case's id has %d bytes; at most %d are allowed", len(id), MaxID)
	}
	var fault *candy.Fault
	if c.circle, fault = c.counts.circle(c.circle, limits); fault == nil {
		c.Batch.Add(c.circle)
	}
	c.entries, c.ids = append(c.entries, entry{len(id), fault}), append(c.ids, id...)
	return nil
}

// Results encodes a SolveBatchResponse for the cases, given the solutions of their Batch.
func (c *Cases) Results(solutions []candy.Solution, giftsOnly bool) []byte {
	typical := 14
	if giftsOnly {
		typical = 8
	}
	b, ids := make([]byte, 0, typical*len(c.entries)+len(c.ids)), c.ids
	for _, e := range c.entries {
		var result, outcome int
		b, result = begin(b, responseResult)
		if e.idSize > 0 {
			b, ids = protowire.AppendBytes(append(b, byte(resultID)), ids[:e.idSize]), ids[e.idSize:]
		}
		if e.fault != nil {
			b, outcome = begin(b, resultError)
			b = appendNumber(b, errorReason, int32(e.fault.Reason))
			b = appendNumber(b, errorChild, int32(e.fault.Child))
			b = protowire.AppendString(append(b, byte(errorMessage)), e.fault.Message(ExtendedName))
		} else {
			b, outcome = begin(b, resultSolution)
			b = appendNumber(b, solutionGifts, solutions[0].Gifts)
			if !giftsOnly {
				b = appendNumber(b, solutionRounds, solutions[0].Rounds)
				b = appendNumber(b, solutionFinal, solutions[0].Final)
			}
			solutions = solutions[1:]
		}
		b = end(end(b, outcome), result)
	}
	return b
}
