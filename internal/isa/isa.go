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
	// The first processors with AVX-512 lack VBMI2. They also lower their clock for it, by more than it gains.
	hasAVX512 := x86.HasAVX512BW && x86.HasAVX512VL && x86.HasAVX512VBMI && x86.HasAVX512VBMI2 && x86.HasBMI2
	switch {
	case !hasAVX2:
		return nil
	case x86.HasAVX512F && hasAVX512:
		return []Set{AVX512, AVX2}
	}
	return []Set{AVX2}
}
