package judgefile

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/internal/isa"
)

const (
	vectorStep     = 64 // bytes that the vector lexer takes at a time
	vectorLookBack = 5  // bytes that it reads before its start
	extraBounds    = 2  // that it may write after the last bound
)

// An instructionSet holds the vector lexer for one kind of processor. The portable set has none.
type instructionSet struct {
	name isa.Set

	// lex reads text[start:], which is one or more steps, and follows a line ending. It stops at the first byte
	// that the spelling does not allow, or at a number of more than 5 digits, or in NEON 4. It writes a bound
	// after each whole line, and returns how many lines it found. The bounds count on from number.
	lex func(text []byte, start, number int, s *spelling, out *vectorOutput) (lines int)
}

// A vectorOutput has room for the worst case. The lexer may fill all of it.
type vectorOutput struct {
	bounds   []bound  // one for each byte, and extraBounds
	numbers  []uint16 // one for each two bytes
	shuffles []uint64 // one for each step
}

// supported lists the instruction sets that this build and this processor can run, the fastest first.
var supported = append(vectorSets(), &instructionSet{name: isa.Portable})

var chosen = supported[0]

// lexVectors lexes lines from text[start] on, for as long as the vector lexer can.
// It returns where it stopped.
func (b *Block) lexVectors(text []byte, start int) int {
	// The window bounds the memory that is reserved for the worst case, in which every byte ends a line.
	const window = 64 << 10
	if chosen.lex == nil || start < vectorLookBack {
		return start
	}
	s := cmp.Or(b.spelling, &spaced)
	for len(text)-start >= vectorStep {
		steps := min(len(text)-start, window) / vectorStep
		size := steps * vectorStep
		b.bounds = reserve(b.bounds, size+extraBounds)
		counts := reserve(b.Batch.Counts, size/2)
		b.Batch.Counts = counts
		out := &b.vectorOutput
		out.bounds = b.bounds[len(b.bounds):cap(b.bounds)]
		out.numbers = counts[len(counts):cap(counts)]
		out.shuffles = slices.Grow(out.shuffles[:0], steps)[:steps]
		lines := chosen.lex(text[:start+size], start, len(counts), s, out)
		if lines == 0 {
			break
		}
		last := out.bounds[lines-1]
		b.bounds = b.bounds[:len(b.bounds)+lines]
		b.Batch.Counts = counts[:last.number]
		start = int(last.text)
	}
	return start
}

// reserve is slices.Grow for room that will mostly stay unused. That would clear all the
// new memory, whereas make leaves fresh pages untouched, so that the system need not provide them.
func reserve[T bound | uint16](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(make([]T, 0, 2*len(s)+n+n/4), s...)
}

// A spelling says which lines the vector lexer takes. The general lexer finds no fault in such lines.
// Each table is indexed by the low four bits of a character, which differ for all the separators.
type spelling struct {
	separators [16]byte
	// After a separator, the characters from bannedFrom up to, but not including, bannedFrom+bannedCount are
	// not allowed. The top bit of both is flipped, so that a signed comparison works as an unsigned one.
	bannedFrom, bannedCount [16]byte
}

var (
	// spaced is the usual spelling. It allows "2, 4", but not "2,4".
	spaced = newSpelling(" \t;,", "0123456789")
	// commaSeparated has no other separator. It does not allow a 0 after a comma, as in "1,000".
	commaSeparated = newSpelling(",", "0")
)

func newSpelling(separators, bannedAfterComma string) spelling {
	var s spelling
	ban := func(after, from, count byte) {
		s.bannedFrom[after%16] = from ^ 0x80
		s.bannedCount[after%16] = count ^ 0x80
	}
	for i := range byte(16) {
		s.separators[i] = 0xff // No character matches this.
		ban(i, 0, 0)
	}
	for _, c := range []byte(separators + "\r\n") {
		s.separators[c%16] = c
	}
	ban(',', bannedAfterComma[0], byte(len(bannedAfterComma)))
	ban('\r', '\n'+1, 255) // everything except LF
	return s
}
