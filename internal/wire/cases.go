package wire

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/candy"
)

// Cases is one part of a Request, decoded. The zero value is ready for use, and
// keeps its memory from one part to the next.
type Cases struct {
	Batch candy.Batch // the cases that the limits admit
	// Solutions has room for the solution of each case in the Batch.
	Solutions []candy.Solution

	entries []entry // one for each case
	ids     []byte
	circle  []uint16
	counts  counts
}

type entry struct {
	idSize int
	fault  *candy.Fault
}

// Refused returns the number of cases that are not in the Batch.
func (c *Cases) Refused() int { return len(c.entries) - c.Batch.Len() }

// Decode reads a part that SplitRequest returned.
func (c *Cases) Decode(part []byte, limits candy.Limits) error {
	c.Batch.Reset()
	c.entries = c.entries[:0]
	c.ids = c.ids[:0]
	f := fields{message: part}
	for f.next() {
		if f.tag != requestCase {
			continue
		}
		if err := c.add(f.bytes(), limits); err != nil {
			return err
		}
	}
	c.Solutions = slices.Grow(c.Solutions[:0], c.Batch.Len())[:c.Batch.Len()]
	return f.err
}

func (c *Cases) add(b []byte, limits candy.Limits) error {
	var id []byte
	isAdmitted := false
	c.counts = counts{values: c.counts.values[:0]}
	f := fields{message: b}
	for f.next() {
		if f.tag == caseID {
			id = f.bytes()
			if !utf8.Valid(id) {
				return errors.New("a case's id is not UTF-8")
			}
		}
		if f.tag == caseCandies && f.end == len(b) && c.counts.n == 0 { // as generated code writes it
			var areShort bool
			c.circle, areShort = readShortVarints(c.circle, f.bytes())
			if isAdmitted = areShort && limits.Admits(c.circle); isAdmitted {
				break
			}
		}
		if err := c.counts.read(&f, caseCandies); err != nil {
			return err
		}
	}
	if f.err != nil {
		return f.err
	}
	if len(id) > MaxID {
		return fmt.Errorf("a case's id has %d bytes; at most %d are allowed", len(id), MaxID)
	}
	var fault *candy.Fault
	if !isAdmitted {
		c.circle, fault = c.counts.admit(c.circle, limits)
	}
	if fault == nil {
		c.Batch.Add(c.circle)
	}
	c.entries = append(c.entries, entry{idSize: len(id), fault: fault})
	c.ids = append(c.ids, id...)
	return nil
}

// Results encodes a SolveBatchResponse for the cases, after their Solutions have been filled in.
func (c *Cases) Results(giftsOnly bool) []byte {
	const usualSize = 16 // of a result, in bytes
	b := make([]byte, 0, usualSize*len(c.entries)+len(c.ids))
	solutions := c.Solutions
	ids := c.ids
	for _, e := range c.entries {
		var s candy.Solution
		if e.fault == nil {
			s = solutions[0]
			solutions = solutions[1:]
		}
		b = appendResult(b, ids[:e.idSize], e.fault, s, giftsOnly)
		ids = ids[e.idSize:]
	}
	return b
}

// appendResult takes a solution only if there is no fault.
func appendResult(b, id []byte, fault *candy.Fault, s candy.Solution, giftsOnly bool) []byte {
	b = beginField(b, responseResult)
	start := len(b)
	if len(id) > 0 {
		b = append(b, byte(resultID))
		b = protowire.AppendBytes(b, id)
	}
	if fault != nil {
		b = appendError(b, resultError, fault)
	} else {
		b = appendSolution(b, s, giftsOnly)
	}
	return endField(b, start)
}

func appendSolution(b []byte, s candy.Solution, giftsOnly bool) []byte {
	b = beginField(b, resultSolution)
	start := len(b)
	b = appendNumber(b, solutionGifts, s.Gifts)
	if !giftsOnly {
		b = appendNumber(b, solutionRounds, s.Rounds)
		b = appendNumber(b, solutionFinal, s.Final)
	}
	return endField(b, start)
}

func appendError(b []byte, tag uint64, fault *candy.Fault) []byte {
	b = beginField(b, tag)
	start := len(b)
	b = appendNumber(b, errorReason, int32(fault.Reason))
	b = appendNumber(b, errorChild, int32(fault.Child))
	b = append(b, byte(errorMessage))
	b = protowire.AppendString(b, fault.Message(ExtendedName))
	return endField(b, start)
}
