//go:build !purego && (amd64 || arm64)

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func best() *isa {
	vector := &isa{
		words:  ops[uint16]{sweepWords, slideWords, blendWords, surveyWords},
		bytes:  ops[uint8]{sweepBytes, slideBytes, blendBytes, surveyBytes},
		narrow: narrowWords,
	}
	switch {
	case runtime.GOARCH == "arm64":
		vector.name = "neon"
	case cpu.X86.HasAVX2:
		vector.name = "avx2"
	default:
		return &portable
	}
	return vector
}

// laneOf numbers the lanes, for making masks.
var laneOf = [lanes]uint8{ //nolint:unused // The assembly reads it.
	0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
	16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
}

func sweepWords(rows []uint16)
func sweepBytes(rows []uint8)
func slideWords(cells []uint16, rounds int)
func slideBytes(cells []uint8, rounds int)
func blendWords(dst, src []uint16, first int)
func blendBytes(dst, src []uint8, first int)
func surveyWords(rows, next []uint16, rise, fall, spread uint16, p *profile[uint16]) (within, wide uint32)
func surveyBytes(rows, next []uint8, rise, fall, spread uint8, p *profile[uint8]) (within, wide uint32)
func narrowWords(dst []uint8, src []uint16, base *[lanes]uint16)
