package mistake

import (
	"bytes"
	"encoding/binary"
)

// packedCounts plays the right game with four children in each 64-bit word. It holds halves, of 15 bits each.
type packedCounts struct {
	halves   []byte // two bytes for each child, and two more for the first child again
	children int
	total    int // of the counts
}

func newPackedCounts(circle []uint16) *packedCounts {
	c := &packedCounts{children: len(circle)}
	for _, count := range circle {
		count += count % 2
		c.halves = binary.LittleEndian.AppendUint16(c.halves, count/2)
		c.total += int(count)
	}
	c.halves = append(c.halves, 0, 0)
	return c
}

// playRound reports whether the round had gifts.
func (c *packedCounts) playRound() bool {
	const ones = 0x0001_0001_0001_0001
	end := 2 * c.children
	copy(c.halves[end:], c.halves[:2])
	var odds uint64 // four sums, each of at most 2,500
	rest := c.halves[:end+2]
	for ; len(rest) >= 10; rest = rest[8:] {
		held := binary.LittleEndian.Uint64(rest) + binary.LittleEndian.Uint64(rest[2:10])
		odds += held & ones
		binary.LittleEndian.PutUint64(rest, (held+held&ones)>>1)
	}
	for ; len(rest) >= 4; rest = rest[2:] {
		held := binary.LittleEndian.Uint16(rest) + binary.LittleEndian.Uint16(rest[2:])
		odds += uint64(held % 2)
		binary.LittleEndian.PutUint16(rest, (held+1)/2)
	}
	gifts := int(odds * ones >> 48) // The product's top quarter is the sum of the four.
	c.total += gifts
	return gifts > 0
}

func (c *packedCounts) size() int { return c.children }
func (c *packedCounts) sum() int  { return c.total }
func (c *packedCounts) at(child int) int {
	return 2 * int(binary.LittleEndian.Uint16(c.halves[2*child:]))
}

func (c *packedCounts) equal(from, to int) bool {
	return bytes.Equal(c.halves[2*from:2*to-2], c.halves[2*from+2:2*to])
}
