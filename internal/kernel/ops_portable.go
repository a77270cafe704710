package kernel

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/candyring/candyring/internal/isa"
)

// portable is plain Go. It uses a uint64 as a short vector of cells.
var portable = instructionSet{
	name:            isa.Portable,
	words:           portableOps[uint16](),
	bytes:           portableOps[uint8](),
	transpose:       transposeGo,
	halve:           halveGo,
	narrow:          narrowGo,
	sweepAndCompare: sweepAndCompareGo,
}

func portableOps[T cell]() ops[T] {
	return ops[T]{sweepGo[T], stepGo[T], repeatGo[T], blendGo[T], slideGo[T], measureGo[T]}
}

// raw returns the memory of some cells.
func raw[T cell](cells []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&cells[0])), len(cells)*cellSize[T]())
}

func cellSize[T cell]() int { return int(unsafe.Sizeof(T(0))) }

func load(memory []byte, i int) uint64     { return binary.NativeEndian.Uint64(memory[i : i+8]) }
func store(memory []byte, i int, v uint64) { binary.NativeEndian.PutUint64(memory[i:i+8], v) }

// average is (a+b+1)/2 in each cell, with no carry between cells.
func average[T cell](a, b uint64) uint64 {
	lowBits := ^uint64(0) / uint64(^T(0))
	return a | b - (a^b)&^lowBits>>1
}

// below is all ones in each cell where a < b. Exactly there, the average of a and ^b has no top bit.
func below[T cell](a, b uint64) uint64 {
	top := 8*unsafe.Sizeof(T(0)) - 1
	lowBits := ^uint64(0) / uint64(^T(0))
	return ^average[T](a, ^b) >> top & lowBits * uint64(^T(0))
}

// playSweepGo is a sweep that measures nothing.
func playSweepGo[T cell](dst, src []T) {
	// Four rounds at a time fit in most processors' registers. The second pass
	// needs four more rows than dst has, which the board's capacity provides.
	halfway := dst[:len(dst)+depth/2*lanes]
	playFourRounds(halfway, src)
	playFourRounds(dst, halfway)
}

func playFourRounds[T cell](dst, src []T) {
	out := raw(dst)
	in := raw(src)
	stride := lanes * cellSize[T]()
	for column := 0; column < stride; column += 8 {
		// a0 to a3 are the previous row after 0 to 3 rounds, and b0 to b3 are the same for this row.
		var a0, a1, a2, a3 uint64
		for i := column - 4*stride; i < len(out); i += stride {
			b0 := load(in, i+4*stride)
			b1 := average[T](a0, b0)
			b2 := average[T](a1, b1)
			b3 := average[T](a2, b2)
			if i >= 0 {
				store(out, i, average[T](a3, b3))
			}
			a0, a1, a2, a3 = b0, b1, b2, b3
		}
	}
}

func fillProfile[T cell](rows []T, p *profile[T]) {
	memory := raw(rows)
	stride := lanes * cellSize[T]()
	for column := 0; column < stride; column += 8 {
		low := load(memory, column)
		high := low
		for i := column; i < len(memory); i += stride {
			a := load(memory, i)
			low ^= (low ^ a) & below[T](a, low)
			high ^= (high ^ a) & below[T](high, a)
		}
		store(raw(p.low[:]), column, low)
		store(raw(p.high[:]), column, high)
	}
}

func sweepGo[T cell](dst, src []T, p *profile[T]) (unequal, wide laneSet) {
	playSweepGo(dst, src)
	fillProfile(dst, p)
	for lane := range lanes {
		spread := p.high[lane] - p.low[lane]
		if spread > 0 {
			unequal |= 1 << lane
		}
		if spread > math.MaxUint8 {
			wide |= 1 << lane
		}
	}
	return unequal, wide
}

func sweepAndCompareGo(dst, src []uint8, p *profile[uint8]) bool {
	playSweepGo(dst, src)
	for i := 0; i < len(dst); i += 8 {
		if below[uint8](load(dst, i), load(src, i+depth/2*lanes)) != 0 {
			return true
		}
	}
	fillProfile(dst, p)
	return false
}

func stepGo[T cell](rows []T) (unequal laneSet) {
	var differences [lanes]T
	for i := range len(rows) - lanes {
		differences[i%lanes] |= rows[i] ^ rows[i+lanes]
		rows[i] = T((uint(rows[i]) + uint(rows[i+lanes]) + 1) / 2)
	}
	for lane, difference := range differences {
		if difference != 0 {
			unequal |= 1 << lane
		}
	}
	return unequal
}

func repeatGo[T cell](rows []T, periods []period) {
	for _, p := range periods {
		for row := len(rows) - depth*lanes; row < len(rows); row += lanes {
			copy(rows[row+p.firstLane:row+lanes], rows[row-p.size*lanes+p.firstLane:])
		}
	}
}

func blendGo[T cell](dst, src []T, set laneSet) {
	var chosen [lanes]T
	for lane := range set.all {
		chosen[lane] = ^T(0)
	}
	mask := raw(chosen[:])
	out := raw(dst)
	in := raw(src)
	for i := 0; i < len(out); i += 8 {
		old := load(out, i)
		store(out, i, old^(old^load(in, i))&load(mask, i%(lanes*cellSize[T]())))
	}
}

func slideGo[T cell](cells []T, rounds int) {
	memory := raw(cells[:len(cells)+1])
	size := cellSize[T]()
	for range rounds {
		for i := 0; i+size+8 <= len(memory); i += 8 {
			store(memory, i, average[T](load(memory, i), load(memory, i+size)))
		}
	}
}

func measureGo[T cell](rows, other []T, rise, fall T, p *profile[T]) (within laneSet) {
	fillProfile(rows, p)
	memory := raw(rows)
	otherMemory := raw(other)
	stride := lanes * cellSize[T]()
	var rises, falls [lanes]T // the bits of all the differences
	for column := 0; column < stride; column += 8 {
		var up, down uint64
		for i := column; i < len(memory); i += stride {
			a := load(memory, i)
			b := load(otherMemory, i)
			larger := a ^ (a^b)&below[T](a, b)
			up |= larger - a
			down |= larger - b
		}
		store(raw(rises[:]), column, up)
		store(raw(falls[:]), column, down)
	}
	for lane := range lanes {
		if rises[lane] <= rise && falls[lane] <= fall {
			within |= 1 << lane
		}
	}
	return within
}

func transposeGo(rows, counts []uint16, start *[lanes]int32) {
	for lane, first := range start {
		for row, count := range counts[first:][:len(rows)/lanes] {
			rows[row*lanes+lane] = count
		}
	}
}

func halveGo(rows []uint16, size *[lanes]uint16, sums *sums) {
	for lane := range lanes {
		var wrapped, highBytes uint16
		for row := range len(rows) / lanes {
			half := rows[row*lanes+lane] / 2
			rows[row*lanes+lane] = half
			if row < int(size[lane]) {
				wrapped += half
				highBytes += half >> 8
			}
		}
		sums.wrapped[lane] = wrapped
		sums.highBytes[lane] = highBytes
	}
}

func narrowGo(dst []uint8, src []uint16, base *[lanes]uint16) {
	for i := range dst {
		dst[i] = uint8(src[i] - base[i%lanes])
	}
}
