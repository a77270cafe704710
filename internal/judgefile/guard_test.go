//go:build unix

package judgefile

import (
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/candyring/candyring/internal/fixture"
)

func TestTheLexersStayInTheirMemory(t *testing.T) {
	eachInstructionSet(func() {
		// These give the most numbers and the most bounds, and leave the last vector of numbers empty.
		for _, pattern := range []string{"7\n", "\n", "54321\n", "7 7 7 7 7 7 7 7\n               \n"} {
			for size := 1; size < 3*vectorStep; size++ {
				for _, side := range []fixture.Side{fixture.Before, fixture.After} {
					text := fixture.GuardedSlice[byte](t, size, side)
					copy(text, strings.Repeat(pattern, size))
					lexGuarded(t, text, side)
				}
			}
		}
	})
}

func lexGuarded(t *testing.T, text []byte, side fixture.Side) {
	var unguarded Block
	chunk := unguarded.Lex(text)
	if want := byGeneralLexer(text, len(chunk.head())); !slices.Equal(unguarded.Batch.Counts, want.numbers) {
		t.Fatalf("%s: %q gave %v", chosen.name, text, unguarded.Batch.Counts)
	}
	size := (len(text) - vectorLookBack) / vectorStep * vectorStep
	if chosen.lex == nil || size <= 0 {
		return
	}
	// The outputs are exactly as large as lexVectors promises.
	steps := text[len(text)-size-vectorLookBack:]
	memory := fixture.GuardedSlice[uint64](t, size+extraBounds, side)
	bounds := unsafe.Slice((*bound)(unsafe.Pointer(&memory[0])), len(memory))
	shuffles := fixture.GuardedSlice[uint64](t, size/vectorStep, side)
	chosen.lex(steps, vectorLookBack, 0, &spaced, &vectorOutput{bounds, fixture.GuardedSlice[uint16](t, size/2, side), shuffles})
}
