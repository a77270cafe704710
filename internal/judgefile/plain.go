package judgefile

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// plainSlack is the room that parsePlain needs after a line.
const plainSlack = 8

// parsePlain is the fast path of lex, for a line of short numbers with a space
// after each. It returns them narrowed, in buf's memory, or false for any other line.
func parsePlain(buf []uint16, line []byte) ([]uint16, bool) {
	const ones = 0x0101_0101_0101_0101
	numbers := slices.Grow(buf[:0], len(line)/2+1)[:len(line)/2+1]
	size, n := len(line), 0
	line = line[:size+plainSlack]
	after := line[size]
	line[size] = ' '
	i := 0
	for i < size {
		word := binary.LittleEndian.Uint64(line[i:]) ^ '0'*ones
		digits := bits.TrailingZeros64((word+0x76*ones|word)&(0x80*ones)) / 8
		if digits == 0 || digits == 8 || line[i+digits] != ' ' {
			break
		}
		word <<= 64 - 8*digits
		word = word * (10<<8 + 1) >> 8 & 0x00ff_00ff_00ff_00ff
		word = word * (100<<16 + 1) >> 16 & 0x0000_ffff_0000_ffff
		numbers[n] = candy.Narrow(int64(word * (10_000<<32 + 1) >> 32))
		n, i = n+1, i+digits+1
	}
	line[size] = after
	return numbers[:n], i >= size
}
