//go:build unix

package kernel

import (
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/candyring/candyring/internal/candy"
)

// fenced returns n cells that touch an unmapped page: the one before them, or the one after.
func fenced[T cell](t *testing.T, n int, after bool) []T {
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(T(0)))
	inner := (size + page - 1) / page * page
	memory, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[page:page+inner], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	if after {
		page += inner - size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[page])), n)
}

func TestVectorsStayOnTheBoard(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, n := range []int{1, 2, 9, 31, 32, 33, 64, 99} {
		circles := shapes(rng, n, 0, 900)
		var sized Solver
		for _, solve := range []func(*Solver, bool) candy.Solution{
			func(s *Solver, giftsOnly bool) candy.Solution { return s.Solve(batchOf(circles...), giftsOnly)[0] },
			func(s *Solver, giftsOnly bool) candy.Solution { return s.SolveOne(circles[0], giftsOnly) },
		} {
			solve(&sized, false)
			for variant := range 4 {
				var s Solver
				area, after := len(sized.words.cells), variant&1 != 0
				s.words.cells, s.words.before = fenced[uint16](t, area, after), fenced[uint16](t, area, after)
				s.bytes.cells, s.bytes.before = fenced[uint8](t, area, after), fenced[uint8](t, area, after)
				if got, want := solve(&s, variant&2 != 0), candy.Play(circles[0]); got.Gifts != want.Gifts {
					t.Errorf("%v: %+v, want %+v", circles[0], got, want)
				}
			}
		}
	}
}
