package kernel

import "github.com/candyring/candyring/internal/isa"

// A board is an array of cells, read as rows of 32 lanes. A group puts one circle in each lane,
// so that one vector instruction plays the same child of many circles. Here the circle a has
// 4 children, and b and c have 3:
//
//	             lane 0  lane 1  lane 2  ...  lane 31
//	row 0          a0      b0      c0
//	row 1          a1      b1      c1
//	row 2          a2      b2      c2
//	row 3          a3      b0      c0       a shorter circle starts again
//	8 more rows    a0      b1      c1       every circle repeats, for a sweep to read
//	               ...     ...     ...
//
// In a round, each row becomes the average of itself and the next row. A single
// circle lies along the cells instead, and each cell is averaged with the next cell.
const (
	lanes    = 32 // cells in a row
	depth    = 8  // rounds in a sweep
	tileRows = 8  // rows that transpose writes in one step
)

// A cell holds half of a child's count.
type cell interface{ uint8 | uint16 }

// A profile holds the extremes of each lane.
type profile[T cell] struct {
	low, high [lanes]T
}

// sums holds the sum of each lane's halves. That sum needs 23 bits, so it is kept as two sums of 16 bits.
type sums struct {
	wrapped   [lanes]uint16 // of the halves, modulo 65,536
	highBytes [lanes]uint16 // of the halves' high bytes
}

func (s *sums) of(lane int) int32 {
	lowBytes := s.wrapped[lane] - s.highBytes[lane]<<8 // At most 256 bytes were added, so this is exact.
	return int32(s.highBytes[lane])<<8 + int32(lowBytes)
}

// A period is a size of circle in a group. The circles are placed largest first. A period's
// lanes are those of its size and all later ones, because later periods overwrite those.
type period struct {
	size, firstLane int
}

// ops holds the loops that an instruction set provides for each width of cell.
// The first slice of each loop is one or more whole rows, and decides how many rows the loop takes.
type ops[T cell] struct {
	// sweep plays depth rounds down the lanes. src has depth more rows than dst. It fills p from dst, and
	// returns two sets of lanes: where low and high differ, and where they differ by more than 255.
	sweep func(dst, src []T, p *profile[T]) (unequal, wide laneSet)
	// step plays one round down the lanes, in all rows except the last. It needs at least two rows.
	// It returns the lanes that were not all equal before the round.
	step func(rows []T) (unequal laneSet)
	// repeat fills the last depth rows. For each period in turn, it copies that
	// period's lanes from the row that is the period's size before, row by row.
	repeat func(rows []T, periods []period)
	// blend copies some lanes from src to dst. It goes row by row, so dst may be a later part of src.
	blend func(dst, src []T, set laneSet)

	// slide plays a multiple of 4 rounds along the cells. It reads 4 cells past
	// their end, and each round makes one more cell at their end meaningless.
	slide func(cells []T, rounds int)
	// measure fills p from rows. It returns the lanes in which each cell of other is at most rise above
	// the same cell of rows, and at most fall below it. rise and fall are each one less than a power of two.
	measure func(rows, other []T, rise, fall T, p *profile[T]) laneSet
}

// An instructionSet holds all the kernel's loops for one kind of processor.
type instructionSet struct {
	name  isa.Set
	words ops[uint16]
	bytes ops[uint8]
	// transpose fills whole tiles of rows. Each lane gets the counts from its start on.
	transpose func(rows, counts []uint16, start *[lanes]int32)
	// halve halves every cell. In each lane, it adds up as many halves as that lane's size.
	halve func(rows []uint16, size *[lanes]uint16, sums *sums)
	// narrow subtracts base from each row. A cell that then does not fit in a byte becomes meaningless.
	narrow func(dst []uint8, src []uint16, base *[lanes]uint16)
	// sweepAndCompare is a sweep that reports whether any cell of dst is below the cell of src that is
	// depth/2 rows further on (fact 5). If none is, it fills p.high. The rest of p has no meaning.
	sweepAndCompare func(dst, src []uint8, p *profile[uint8]) (fell bool)
}

// supported lists the instruction sets that this build and this processor can run, the fastest first.
var supported = append(vectorSets(), &portable)

var chosen = supported[0]

// Name says which instruction set the kernel uses: avx512, avx2, neon or portable.
func Name() string { return string(chosen.name) }
