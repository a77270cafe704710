//go:build !purego

package kernel

import "github.com/candyring/candyring/internal/isa"

func vectorSets() (sets []*instructionSet) {
	for _, name := range isa.Vector() {
		set := vectorSet(name)
		if name == isa.AVX512 {
			set.transpose = transposeWords512
			set.halve = halveWords512
			set.words.sweep = sweepWords512
			set.words.repeat = repeatWords512
			set.words.blend = blendWords512
			set.bytes.sweep = sweepBytes512
			set.sweepAndCompare = sweepAndCompareBytes512
		}
		sets = append(sets, set)
	}
	return sets
}

func transposeWords512(rows, counts []uint16, start *[lanes]int32)
func halveWords512(rows []uint16, size *[lanes]uint16, sums *sums)
func sweepWords512(dst, src []uint16, p *profile[uint16]) (unequal, wide laneSet)
func sweepBytes512(dst, src []uint8, p *profile[uint8]) (unequal, wide laneSet)
func sweepAndCompareBytes512(dst, src []uint8, p *profile[uint8]) (fell bool)
func repeatWords512(rows []uint16, periods []period)
func blendWords512(dst, src []uint16, set laneSet)
