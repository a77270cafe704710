package kernel

import (
	"encoding/binary"
	"unsafe"
)

// portable treats a 64-bit word as a short vector.
var portable = isa{
	name:   "portable",
	words:  ops[uint16]{sweepGo[uint16], slideGo[uint16], blendGo[uint16], surveyGo[uint16]},
	bytes:  ops[uint8]{sweepGo[uint8], slideGo[uint8], blendGo[uint8], surveyGo[uint8]},
	narrow: narrowGo,
}

// raw returns the memory of some cells, and the size of one.
func raw[T cell](cells []T) (memory []byte, size int) {
	size = int(unsafe.Sizeof(cells[0]))
	return unsafe.Slice((*byte)(unsafe.Pointer(&cells[0])), len(cells)*size), size
}

// average is (a+b+1)/2 in each cell of a word, with no carry between cells.
func average[T cell](a, b uint64) uint64 {
	lowBits := ^uint64(0) / uint64(^T(0))
	return a | b - (a^b)&^lowBits>>1
}

func sweepGo[T cell](rows []T) {
	memory, size := raw(rows)
	stride := lanes * size
	// Four rounds at a time fit most processors' registers.
	for range depth / 4 {
		for column := 0; column < stride; column += 8 {
			var a0, a1, a2, a3 uint64
			for i := depth*stride + column; i < len(memory); i += stride {
				b0 := binary.NativeEndian.Uint64(memory[i : i+8])
				b1 := average[T](a0, b0)
				b2 := average[T](a1, b1)
				b3 := average[T](a2, b2)
				binary.NativeEndian.PutUint64(memory[i-4*stride:i-4*stride+8], average[T](a3, b3))
				a0, a1, a2, a3 = b0, b1, b2, b3
			}
		}
	}
}

func slideGo[T cell](cells []T, rounds int) {
	memory, size := raw(cells[:len(cells)+1])
	for range rounds {
		for i := 0; i+size+8 <= len(memory); i += 8 {
			mine, next := memory[i:i+8], memory[i+size:i+size+8]
			binary.NativeEndian.PutUint64(mine, average[T](binary.NativeEndian.Uint64(mine), binary.NativeEndian.Uint64(next)))
		}
	}
}

func blendGo[T cell](dst, src []T, first int) {
	for i := 0; i < len(dst); i += lanes {
		copy(dst[i+first:i+lanes], src[i+first:])
	}
}

func surveyGo[T cell](rows, next []T, spread T, p *profile[T]) (smooth, wide uint32) {
	next = next[:len(rows)]
	for lane := range uint(lanes) {
		low, high, rough := int(rows[lane]), 0, uint(0)
		for i := lane; i < uint(len(rows)); i += lanes {
			h := int(rows[i])
			low, high, rough = min(low, h), max(high, h), max(rough, uint(h-int(next[i])+1))
		}
		p.low[lane], p.high[lane] = T(low), T(high)
		if rough <= 2 {
			smooth |= 1 << lane
		}
		if high-low > int(spread) {
			wide |= 1 << lane
		}
	}
	return smooth, wide
}

func narrowGo(dst []uint8, src []uint16, base *[lanes]uint16) {
	for i := range dst {
		dst[i] = uint8(src[i] - base[i%lanes])
	}
}
