//go:build !purego && (amd64 || arm64)

package judgefile

import "sync"

// AVX2 and NEON make two passes over the text. The first finds the lines, and the second the values.
//
// A number is closed by the separator after it. Two neighbouring bytes cannot both close a number, so
// the second pass takes the text as words of two bytes. It gives every word the value that a number
// would have if that word closed it. A shuffle then picks the words that really close a number:
//
//	text      |1 2|_ 7|_ 3|0 5|_ 4|0 _|      _ is a space
//	value       1  12   7  30  305  40
//	picked         12   7      305  40
func lexInTwoPasses(text []byte, start, number int, s *spelling, out *vectorOutput) (lines int) {
	lines = scanVectors(text, start, number, s, out.bounds, out.shuffles)
	if lines > 0 {
		steps := (int(out.bounds[lines-1].text) - start + vectorStep - 1) / vectorStep
		convertVectors(out.numbers, text[start:], out.shuffles[:steps], shuffleTable())
	}
	return lines
}

// shuffleTable has, for each set of eight words, a shuffle that moves those words to the front of a vector.
// scanVectors folds a set in two, so the bits of the index stand for the words 0, 4, 1, 5, 2, 6, 3 and 7.
var shuffleTable = sync.OnceValue(func() *[256][16]byte {
	var table [256][16]byte
	for set := range table {
		shuffle := table[set][:0]
		for word := range byte(8) {
			bit := word%4*2 + word/4
			if set>>bit&1 != 0 {
				shuffle = append(shuffle, 2*word, 2*word+1)
			}
		}
	}
	return &table
})

// scanVectors writes the bounds. For each step, it writes four offsets in the shuffleTable, of 16 bits each.
func scanVectors(text []byte, start, number int, s *spelling, bounds []bound, shuffles []uint64) (lines int)

// convertVectors writes the numbers of as many steps as there are shuffles.
func convertVectors(numbers []uint16, text []byte, shuffles []uint64, table *[256][16]byte)
