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

// putPairs fills dst with four or more counts, and reports whether they all fit pairs.
func putPairs(dst []byte, counts []uint16) bool {
	// The last four may overlap those before them.
	all := candy.Four(counts[len(counts)-4:])
	binary.LittleEndian.PutUint64(dst[len(dst)-8:], toPairs(all))
	for i := 0; i < len(counts)-4; i += 4 {
		four := candy.Four(counts[i : i+4 : i+4])
		all |= four
		binary.LittleEndian.PutUint64(dst[2*i:2*i+8:2*i+8], toPairs(four))
	}
	return all&^(maxPair*ones) == 0
}

// getPairs fills four or more counts from as many pairs, and reports whether they were pairs.
func getPairs(counts []uint16, src []byte) bool {
	pairs := binary.LittleEndian.Uint64(src[len(src)-8:])
	putFour(counts[len(counts)-4:], fromPairs(pairs))
	wrong := pairs ^ firstMore
	for i := 0; i < len(counts)-4; i += 4 {
		pairs = binary.LittleEndian.Uint64(src[2*i : 2*i+8 : 2*i+8])
		putFour(counts[i:i+4:i+4], fromPairs(pairs))
		wrong |= pairs ^ firstMore
	}
	return wrong&moreBits == 0
}

func putFour(counts []uint16, four uint64) {
	_ = counts[3]
	counts[0], counts[1], counts[2], counts[3] = uint16(four), uint16(four>>16), uint16(four>>32), uint16(four>>48)
}
