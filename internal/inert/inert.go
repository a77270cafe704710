// Package inert keeps users' text from acting on the terminal, spreadsheet or
// report that shows it.
package inert

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text escapes control characters, invisible ones, and bytes that are not UTF-8.
func Text(s string) string {
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD"):
			fmt.Fprintf(&b, `\x%02x`, s[i])
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Quote shows the start of some input.
func Quote(s string) string { return QuoteUpTo(s, 40) }

// QuoteUpTo shows so many characters of some input.
func QuoteUpTo(s string, characters int) string {
	n := 0
	for i := range s {
		if n++; n > characters {
			return `"` + Text(s[:i]) + `"…`
		}
	}
	return `"` + Text(s) + `"`
}

// Cell is Text that a spreadsheet will not take for a formula.
func Cell(s string) string {
	s = Text(s)
	if start := strings.TrimSpace(s); start != "" && s != "-" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + s
	}
	return s
}

// Unicode is for formats that escape for themselves, but would lose bytes that are not UTF-8.
func Unicode(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return Text(s)
}
