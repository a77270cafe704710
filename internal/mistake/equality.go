package mistake

import (
	"bytes"
	"encoding/binary"

	"github.com/candyring/candyring/internal/candy"
)

// An equality is how a program tests that all children hold the same.
type equality int

const (
	allChildren equality = iota
	allButLast
	allButFirst
	lastPair
	bothEnds
	exactMean
	roundedMean
)

// counts is what a test for equality can ask of a circle.
type counts interface {
	size() int
	at(child int) int
	sum() int
	// equal reports whether the children from one up to, but not including, another hold the same.
	equal(from, to int) bool
}

func (e equality) holds(c counts) bool {
	n := c.size()
	switch {
	case n == 1:
		return true
	case e == allButLast:
		return c.equal(0, n-1)
	case e == allButFirst:
		return c.equal(1, n)
	case e == lastPair:
		return c.at(n-2) == c.at(n-1)
	case e == bothEnds:
		return c.at(0) == c.at(n-1)
	case e == exactMean:
		return c.at(0)*n == c.sum()
	case e == roundedMean:
		return c.at(0) == c.sum()/n
	}
	return c.equal(0, n)
}

type plainCounts []int

func (c plainCounts) size() int               { return len(c) }
func (c plainCounts) at(child int) int        { return c[child] }
func (c plainCounts) equal(from, to int) bool { return candy.Equal(c[from:to]) }

func (c plainCounts) sum() (sum int) {
	for _, count := range c {
		sum += count
	}
	return sum
}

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
