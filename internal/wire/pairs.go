package wire

import (
	"encoding/binary"

	"github.com/candyring/candyring/internal/candy"
)

// A varint may be longer than it need be, and every protobuf parser reads it.
// Written as a pair of bytes each, counts are coded four at a time.

const (
	maxPair = 1<<14 - 1

	ones      = 0x0001_0001_0001_0001
	lowSeven  = 0x007f * ones
	highSeven = 0x7f00 * ones
	moreBits  = 0x8080 * ones
	firstMore = 0x0080 * ones
)

func toPairs(four uint64) uint64    { return four&lowSeven | four<<1&highSeven | firstMore }
func fromPairs(pairs uint64) uint64 { return pairs&lowSeven | pairs&highSeven>>1 }

// putPairs fills dst with the counts, and reports whether they all fit pairs.
func putPairs(dst []byte, counts []uint16) bool {
	var all uint64
	for ; len(counts) >= 4 && len(dst) >= 8; counts, dst = counts[4:], dst[8:] {
		four := candy.Four(counts)
		all |= four
		binary.LittleEndian.PutUint64(dst, toPairs(four))
	}
	for i, count := range counts {
		all |= uint64(count)
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(toPairs(uint64(count))))
	}
	return all&^(maxPair*ones) == 0
}

// getPairs fills counts from src, and reports whether src was just that many pairs.
func getPairs(counts []uint16, src []byte) bool {
	if len(src) != 2*len(counts) {
		return false
	}
	for ; len(counts) >= 4 && len(src) >= 8; counts, src = counts[4:], src[8:] {
		pairs := binary.LittleEndian.Uint64(src)
		if pairs&moreBits != firstMore {
			return false
		}
		four := fromPairs(pairs)
		counts[0], counts[1], counts[2], counts[3] = uint16(four), uint16(four>>16), uint16(four>>32), uint16(four>>48)
	}
	for i := range counts {
		pair := binary.LittleEndian.Uint16(src[2*i:])
		if pair&0x8080 != 0x0080 {
			return false
		}
		counts[i] = uint16(fromPairs(uint64(pair)))
	}
	return true
}
