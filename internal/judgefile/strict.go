package judgefile

import (
	"bytes"
	"math"
	"sync"
	"unicode/utf8"

	"github.com/candyring/candyring/internal/escape"
)

// strictness reports where a file differs from what Format.AppendFile writes.
// A difference that would recur on every line is reported only once.
type strictness struct {
	mark     string
	report   func(*Error)
	reported map[string]bool
	written  []byte
}

// once reports a difference unless it has been reported before. It does nothing if s is nil.
func (s *strictness) once(at position, what string) {
	if s != nil && !s.reported[what] {
		s.reported[what] = true
		s.report(at.errorf("not canonical: %s", what))
	}
}

func (s *strictness) checkLine(l *line) {
	if s.mark != "" && l.number == 1 {
		s.once(position{1, 1}, "the file "+s.mark)
	}
	// Writing the numbers again is much faster than looking at each character.
	s.written = appendNumbers(s.written[:0], l.numbers, ' ')
	if len(l.numbers) == 0 || !bytes.Equal(s.written[:len(s.written)-1], l.text) {
		if i, what := firstNonCanonical(l.text); what != "" {
			s.report(position{l.number, i + 1}.errorf("not canonical: %s", what))
		}
	}
	if string(l.ending) == "\n" {
		return
	}
	end := position{l.number, utf8.RuneCount(l.text) + 1}
	if len(l.ending) == 0 {
		s.once(end, "no newline ends the file")
	} else {
		s.once(end, "lines end in CR or CRLF, not LF")
	}
}

// CheckSpelling lets a strict Framer take its fast path through a chunk of the block, if the chunk's whole
// lines are spelled canonically. They are if each number takes only its digits, and one space or LF.
func (b *Block) CheckSpelling(c *Chunk) {
	if len(c.bounds) == 0 {
		return
	}
	first := c.bounds[0]
	last := c.bounds[len(c.bounds)-1]
	text := c.text[first.text:last.text]
	numbers := b.Batch.Counts[first.number:last.number]
	separators := bytes.Count(text, []byte(" ")) + bytes.Count(text, []byte("\n"))
	if separators != len(numbers) {
		return
	}
	digitsOf := digitCounts()
	digits := 0
	for _, n := range numbers {
		digits += int(digitsOf[n])
	}
	c.isCanonical = digits+separators == len(text)
}

// digitCounts has the fewest bytes that a number can take. The last entry
// stands for any number that was narrowed, and is 0, so that no such number passes.
var digitCounts = sync.OnceValue(func() *[1 << 16]uint8 {
	table := new([1 << 16]uint8)
	for n := range math.MaxUint16 {
		table[n] = 1
		if n >= 10 {
			table[n] += table[n/10]
		}
	}
	return table
})

// firstNonCanonical finds the first place where a line is not numbers with single spaces between them.
func firstNonCanonical(line []byte) (index int, what string) {
	if len(line) == 0 {
		return 0, "a blank line"
	}
	for i, c := range line {
		starts := i == 0 || line[i-1] == ' '
		ends := i == len(line)-1
		switch {
		case c == ' ' && (starts || ends):
			return i, "an extra space"
		case c == '0' && starts && !ends && isDigit(rune(line[i+1])):
			return i, "a leading zero"
		case c != ' ' && !isDigit(rune(c)):
			_, size := utf8.DecodeRune(line[i:])
			return i, escape.Quote(string(line[i:i+size])) + " is neither a digit nor a space"
		}
	}
	return 0, ""
}
