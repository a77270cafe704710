// Package isa says which vector instruction sets this processor has, and which of them is the fastest.
// The lexer and the kernel choose their loops by it at run time, so one build serves every processor.
package isa

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// A Set is an instruction set.
type Set string

// The sets that the lexer and the kernel have code for.
const (
	AVX512   Set = "avx512"
	AVX2     Set = "avx2"
	NEON     Set = "neon"
	Portable Set = "portable" // plain Go
)

// Vector lists the processor's vector sets, the fastest first. GODEBUG=cpu.avx512f=off hides AVX-512.
func Vector() []Set {
	if runtime.GOARCH == "arm64" {
		return []Set{NEON}
	}
	x86 := &cpu.X86
	hasAVX2 := x86.HasAVX2 && x86.HasBMI1 && x86.HasPOPCNT
	hasAVX512 := x86.HasAVX512F && x86.HasAVX512BW
	// The first processors with AVX-512 lower their clock for it, by more than it gains. They all lack VBMI2.
	keepsItsClock := x86.HasAVX512VBMI2
	return rankX86(hasAVX2, hasAVX512, keepsItsClock)
}

func rankX86(hasAVX2, hasAVX512, keepsItsClock bool) []Set {
	switch {
	case !hasAVX2:
		return nil
	case !hasAVX512:
		return []Set{AVX2}
	case keepsItsClock:
		return []Set{AVX512, AVX2}
	}
	return []Set{AVX2, AVX512}
}
