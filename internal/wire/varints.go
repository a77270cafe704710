package wire

import (
	"math"
	"slices"
	"sync"

	"github.com/candyring/candyring/internal/candy"
)

// This file is the fast path for a case's counts. Its loops go by bytes and not
// by varints, so that no read waits for the size of the varint before it.

// varintSlack is how many values a loop may write after its last one.
const varintSlack = 32

// decodeShort is decodeShortGo, or a vector loop that does the same.
var decodeShort = decodeShortGo

// readShortVarints reads a circle if it has only varints of one byte or two, and reuses buf's memory.
func readShortVarints(buf []uint16, b []byte) (values []uint16, areShort bool) {
	if len(b) == 0 || len(b) > 2*candy.MaxChildren || b[len(b)-1] >= 0x80 {
		return buf, false
	}
	room := len(b) + varintSlack
	values = slices.Grow(buf[:0], room)[:room]
	n, areShort := decodeShort(values, b)
	return values[:n], areShort
}

// decodeShortGo returns how many varints end in b. Their values mean nothing unless all are short.
func decodeShortGo(values []uint16, b []byte) (n int, areShort bool) {
	valueOf := shortVarints()
	var pair, all uint16
	for _, next := range b {
		pair = pair<<8 | uint16(next)
		value := valueOf[pair]
		values[n] = value // A first byte's is overwritten.
		all |= value
		n += int(^next >> 7)
	}
	return n, all != notShort
}

const notShort = math.MaxUint16

// shortVarints has the value of the varint that ends with the second of two bytes. The first is the high one.
var shortVarints = sync.OnceValue(func() *[1 << 16]uint16 {
	table := new([1 << 16]uint16)
	for pair := range table {
		first := uint16(pair >> 8)
		second := uint16(pair & 0xff)
		switch {
		case first < 0x80:
			table[pair] = second
		case second < 0x80:
			table[pair] = first&0x7f | second<<7
		default:
			table[pair] = notShort
		}
	}
	return table
})
