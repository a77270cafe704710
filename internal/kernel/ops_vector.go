//go:build !purego && (amd64 || arm64)

package kernel

import "github.com/candyring/candyring/internal/isa"

// vectorSet returns the loops that AVX2 and NEON both provide, under the same names.
func vectorSet(name isa.Set) *instructionSet {
	return &instructionSet{
		name:            name,
		words:           ops[uint16]{sweepWords, stepWords, repeatWords, blendWords, slideWords, measureWords},
		bytes:           ops[uint8]{sweepBytes, stepBytes, repeatBytes, blendBytes, slideBytes, measureBytes},
		transpose:       transposeWords,
		halve:           halveWords,
		narrow:          narrowWords,
		sweepAndCompare: sweepAndCompareBytes,
	}
}

// laneMasks is a row of zeros and then a row of ones, in words. The assembly
// reads a row from the middle of it, to get a mask of all lanes from some lane on.
var laneMasks = func() (masks [2 * lanes]uint16) { //nolint:unused // The assembly reads it.
	for i := range lanes {
		masks[lanes+i] = 0xffff
	}
	return masks
}()

func sweepWords(dst, src []uint16, p *profile[uint16]) (unequal, wide laneSet)
func sweepBytes(dst, src []uint8, p *profile[uint8]) (unequal, wide laneSet)
func sweepAndCompareBytes(dst, src []uint8, p *profile[uint8]) (fell bool)
func stepWords(rows []uint16) (unequal laneSet)
func stepBytes(rows []uint8) (unequal laneSet)
func repeatWords(rows []uint16, periods []period)
func repeatBytes(rows []uint8, periods []period)
func blendWords(dst, src []uint16, set laneSet)
func blendBytes(dst, src []uint8, set laneSet)
func slideWords(cells []uint16, rounds int)
func slideBytes(cells []uint8, rounds int)
func measureWords(rows, other []uint16, rise, fall uint16, p *profile[uint16]) (within laneSet)
func measureBytes(rows, other []uint8, rise, fall uint8, p *profile[uint8]) (within laneSet)
func transposeWords(rows, counts []uint16, start *[lanes]int32)
func halveWords(rows []uint16, size *[lanes]uint16, sums *sums)
func narrowWords(dst []uint8, src []uint16, base *[lanes]uint16)
