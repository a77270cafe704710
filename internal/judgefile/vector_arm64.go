//go:build !purego

package judgefile

import "github.com/candyring/candyring/internal/isa"

func vectorSets() []*instructionSet { return []*instructionSet{{name: isa.NEON, lex: lexInTwoPasses}} }
