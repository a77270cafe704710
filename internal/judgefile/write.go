package judgefile

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"

	"github.com/candyring/candyring/internal/candy"
)

// RefusedLine stands among the answers for a case that was refused.
const RefusedLine = "error\n"

// AppendFile appends a whole input file in canonical form.
func (f *Format) AppendFile(b []byte, circles ...[]uint16) []byte {
	b = f.AppendStart(b, len(circles))
	for _, circle := range circles {
		b = f.AppendCase(b, circle)
	}
	return f.AppendEnd(b)
}

// AppendStart appends what comes before the first case, in a file with this many cases.
func (f *Format) AppendStart(b []byte, cases int) []byte {
	if f.Counted {
		return AppendNumber(b, cases, '\n')
	}
	return b
}

// AppendCase appends N on a line of its own, and then the counts.
func (f *Format) AppendCase(b []byte, circle []uint16) []byte {
	b = AppendNumber(b, len(circle), '\n')
	if f.Column {
		return appendNumbers(b, circle, '\n')
	}
	b = appendNumbers(b, circle, ' ')
	b[len(b)-1] = '\n'
	return b
}

// appendNumbers appends each number with a separator after it.
func appendNumbers(b []byte, numbers []uint16, separator byte) []byte {
	end := len(b)
	b = slices.Grow(b, 8*len(numbers))
	b = b[:cap(b)]
	for _, n := range numbers {
		if int(n) >= len(smallNumbers) {
			end = len(AppendNumber(b[:end], int(n), separator))
			continue
		}
		small := smallNumbers[n]
		binary.LittleEndian.PutUint32(b[end:end+4], small.digits)
		end += int(small.size)
		b[end] = separator
		end++
	}
	return b[:end]
}

// smallNumbers has the text of every count that the judges allow, with the first digit lowest.
var smallNumbers = func() (table [1001]struct{ digits, size uint32 }) {
	for n := range table {
		text, size := decimalWord(uint32(n), 0)
		table[n].digits = uint32(text)
		table[n].size = uint32(size - 1)
	}
	return table
}()

// AppendEnd appends what comes after the last case.
func (f *Format) AppendEnd(b []byte) []byte {
	if f.Terminated {
		return append(b, "0\n"...)
	}
	return b
}

// AppendAnswers appends the answer line of each solution.
func (f *Format) AppendAnswers(b []byte, solutions []candy.Solution) []byte {
	if f.GiftsOnly {
		b, solutions = appendSmallGifts(b, solutions)
	}
	for _, s := range solutions {
		b = f.AppendAnswer(b, s)
	}
	return b
}

// appendSmallGifts is the fast path of AppendAnswers. It also returns the solutions that it has left.
func appendSmallGifts(b []byte, solutions []candy.Solution) (_ []byte, rest []candy.Solution) {
	end := len(b)
	b = slices.Grow(b, 8*len(solutions))
	b = b[:cap(b)]
	for i := range solutions {
		gifts := uint32(solutions[i].Gifts)
		if gifts > maxInWord {
			return b[:end], solutions[i:]
		}
		text, size := decimalWord(gifts, '\n')
		binary.LittleEndian.PutUint64(b[end:end+8], text)
		end += size
	}
	return b[:end], nil
}

// threeDigits has the digits of each number below 1,000, one in each byte, with the first lowest.
var threeDigits = func() (table [1000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/100 | n/10%10<<8 | n%10<<16
	}
	return table
}()

// maxInWord is the largest number that decimalWord takes.
const maxInWord = 999_999

// decimalWord returns the text of a number and one more character, with the first byte lowest.
func decimalWord(n uint32, after byte) (text uint64, size int) {
	digits := uint64(threeDigits[n/1000]) | uint64(threeDigits[n%1000])<<24
	zeroBits := bits.TrailingZeros64(digits|1<<40) & 56 // of the leading zeros, but for the last digit
	return (digits | 0x3030_3030_3030 | uint64(after)<<48) >> zeroBits, 7 - zeroBits>>3
}

// AppendNumber appends a number and one more character. It may overwrite the 8 bytes after the end of b.
func AppendNumber(b []byte, n int, after byte) []byte {
	free := b[len(b):cap(b)]
	if uint(n) > maxInWord || len(free) < 8 {
		return append(strconv.AppendInt(b, int64(n), 10), after)
	}
	text, size := decimalWord(uint32(n), after)
	binary.LittleEndian.PutUint64(free, text)
	return b[:len(b)+size]
}
