package judgefile

import (
	"bytes"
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
