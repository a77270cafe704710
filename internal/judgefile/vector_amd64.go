//go:build !purego

package judgefile

import (
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/isa"
)

func vectorSets() (sets []*instructionSet) {
	for _, name := range isa.Vector() {
		set := &instructionSet{name: name, lex: lexInTwoPasses}
		if name == isa.AVX512 {
			set.lex = lexInOnePass
		}
		sets = append(sets, set)
	}
	return sets
}

// AVX-512 can pick any bytes out of a vector, so it needs one pass. It gives every digit the value of
// the pair of digits that ends there. A number is then the pairs 1, 3 and 5 bytes before its closer:
//
//	text      7  _  3  0  5  _  4  0  _        _ is a space
//	pairs     7* 0  3* 30 5  0  4* 40 0        * marks a pair of one digit
//	numbers      7           305      40
func lexInOnePass(text []byte, start, number int, s *spelling, out *vectorOutput) (lines int) {
	return lex512(text, start, number, s, out.bounds, out.numbers, &pairTables)
}

// tables512 holds the vectors that lex512 looks bytes and words up in.
type tables512 struct {
	tens         [64]byte // by the low six bits of a character, which differ for all that are allowed
	places       [64]byte // of the byte before each byte, if the previous step comes first
	twice        [64]byte // puts each of 32 bytes in both halves of a word
	tenThousands [32]uint16
}

var pairTables = func() (t tables512) {
	const oneDigit = 0x80
	for i := range byte(64) {
		t.tens[i] = oneDigit
		t.places[i] = vectorStep + i - 1
		t.twice[i] = i / 2
	}
	for digit := range byte(10) {
		t.tens['0'+digit] = 10 * digit
		t.tenThousands[digit] = candy.Narrow(10_000 * int64(digit))
	}
	return t
}()

func lex512(
	text []byte, start, number int, s *spelling, bounds []bound, numbers []uint16, tables *tables512,
) (lines int)
