package judgefile

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/lazyregexp"
)

const (
	maxToken  = 64 // bytes
	maxDigits = 18
	// maxNumbers bounds the memory of one line's tokens. No case has half as many.
	maxNumbers = 25_000
)

// A token is a number on a line.
type token struct {
	value  int64
	column int
	text   string
	gap    string // the separators before it
	quoted bool   // the gap lies within double quotes
}

const nulMessage = "a NUL byte: this is UTF-16 with no byte order mark, or a binary file; " +
	"save it as UTF-8 text, or give an archive by its own path"

// lex reads the numbers of a line in any accepted spelling, and reuses the memory of tokens.
// With an error, it returns the numbers that came before the error.
func lex(tokens []token, raw []byte, number int) ([]token, *Error) {
	tokens = tokens[:0]
	if before, _, binary := bytes.Cut(raw, []byte{0}); binary {
		return tokens, position{number, 1 + utf8.RuneCount(before)}.errorf(nulMessage)
	}
	line := strings.TrimRight(string(raw), "\x1a")
	column := 1
	quoted := false
	for {
		gap := line[:span(line, isSeparator)]
		line = line[len(gap):]
		column += utf8.RuneCountInString(gap)
		at := position{number, column}
		if line == "" {
			break
		}
		if line[0] == '#' {
			if cell := spreadsheetCell(line, len(tokens) == 0, gap); cell != "" {
				return tokens, at.errorf("%s is a spreadsheet's error, not a number", escape.Quote(cell))
			}
			break
		}
		text := line[:span(line, func(r rune) bool { return r != '#' && !isSeparator(r) })]
		line = line[len(text):]
		column += utf8.RuneCountInString(text)
		if len(text) > maxToken {
			return tokens, at.errorf("%s is too long for a number: the limit is %d bytes",
				escape.Quote(text), maxToken)
		}
		if bare := strings.TrimFunc(text, isWrapping); bare != "" {
			value, fault := parseNumber(bare)
			if fault != "" {
				return tokens, at.errorf("%s %s", escape.Quote(bare), fault)
			}
			if len(tokens) == maxNumbers {
				return tokens, at.errorf("the line is too long: it holds more than %d numbers", maxNumbers)
			}
			tokens = append(tokens, token{value, at.column, text, gap, quoted})
		}
		quoted = quoted != (strings.Count(text, `"`)%2 == 1)
	}
	return tokens, checkSeparators(tokens, number)
}

// Numbers reads a line of numbers, spelled in any way that a file may have them.
func Numbers(line string) ([]int64, *Error) {
	tokens, fault := lex(nil, []byte(line), 1)
	values := make([]int64, len(tokens))
	for i, t := range tokens {
		values[i] = t.value
	}
	return values, fault
}

// span is the length of the start of s whose characters all satisfy f.
func span(s string, f func(rune) bool) int { return len(s) - len(strings.TrimLeftFunc(s, f)) }

func isSeparator(r rune) bool {
	return r == ',' || r == ';' || r == '，' || r == '；' || r == '、' || unicode.IsSpace(r)
}

// isWrapping is true of quotes, and of the invisible marks that copied text brings along.
func isWrapping(r rune) bool {
	return r == '"' || r == '\'' || r >= utf8.RuneSelf && unicode.In(r, unicode.Quotation_Mark, unicode.Cf)
}

// toASCII replaces full-width forms and the minus sign by their ASCII counterparts.
func toASCII(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return s // Folding would allocate for every number.
	}
	return strings.ReplaceAll(width.Fold.String(s), "−", "-")
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(s string) bool { return s != "" && span(s, isDigit) == len(s) }

// parseNumber returns a number's value, or the end of a sentence that says why it has none.
func parseNumber(text string) (value int64, fault string) {
	signed, fraction, dotted := strings.Cut(toASCII(text), ".")
	digits := signed
	if signed != "" && (signed[0] == '+' || signed[0] == '-') {
		digits = signed[1:]
	}
	switch {
	case !allDigits(digits) || dotted && !allDigits(fraction):
		return 0, "is not a whole number"
	case dotted && grouped(digits, fraction):
		return 0, "may have a thousands separator; write the number with digits alone"
	case strings.Trim(fraction, "0") != "":
		return 0, "is not a whole number"
	case len(strings.TrimLeft(digits, "0")) > maxDigits:
		return 0, "has more than " + strconv.Itoa(maxDigits) + " digits"
	}
	value, _ = strconv.ParseInt(signed, 10, 64)
	return value, ""
}

// checkSeparators refuses a comma or a no-break space that may lie within a number rather than between two.
func checkSeparators(tokens []token, line int) *Error {
	if len(tokens) < 2 {
		return nil
	}
	var spaced bool // some numbers are separated by white space
	var celled bool // the line is a row of cells, separated by semicolons or tabs
	var mixed bool  // some numbers are separated by something else than one no-break space
	for _, t := range tokens[1:] {
		spaced = spaced || strings.ContainsFunc(t.gap, unicode.IsSpace)
		celled = celled || strings.ContainsAny(t.gap, ";\t")
		mixed = mixed || !isGroupingSpace(t.gap)
	}
	for i, right := range tokens[1:] {
		left := tokens[i]
		isComma := right.gap == "," || right.gap == "，"
		if !isComma && !isGroupingSpace(right.gap) || strings.HasSuffix(left.text, `"`) {
			continue
		}
		whole, _, _ := strings.Cut(strings.TrimRight(toASCII(right.text), `"`), ".")
		standsOut := isComma && spaced || !isComma && mixed
		inOneCell := celled || right.quoted
		isGrouped := grouped(strings.TrimLeft(toASCII(left.text), `"+-`), whole)
		switch {
		case isGrouped && (standsOut || inOneCell || whole[0] == '0'):
			return ambiguous(left, right, line, "a thousands separator")
		case isComma && inOneCell:
			return ambiguous(left, right, line, "a decimal comma")
		}
	}
	return nil
}

// isGroupingSpace is true of the spaces that some countries put between thousands.
func isGroupingSpace(gap string) bool {
	return len(gap) > 1 && slices.Contains([]string{"\u00a0", "\u202f", "\u2007", "\u2009"}, gap)
}

// grouped reports whether two runs of digits could be one number, split at its thousands.
func grouped(left, right string) bool {
	return allDigits(left) && len(left) <= 3 && left[0] != '0' && allDigits(right) && len(right) == 3
}

func ambiguous(left, right token, line int, separator string) *Error {
	both := escape.Quote(strings.Trim(left.text+right.gap+right.text, `"`))
	return position{line, left.column}.errorf("%s may have %s; "+
		"write each number with digits alone, and use one kind of separator", both, separator)
}

// A spreadsheet writes a cell that starts with # for an error, and for a number that is too wide for its
// column. Such a cell must not start a comment, because the numbers after it would be dropped unseen.
var (
	// errorWord matches an error in any language, such as #N/A, #WERT!, #Н/Д or #值!. It also matches #TODO.
	errorWord = lazyregexp.New(`^#[A-Z[:^ascii:]][A-Z[:^ascii:]_/.0]*[!?]?$`)
	// markedError matches those errors that no comment is likely to start with.
	markedError = lazyregexp.New(`^#(?:NV|.+/.+|.+[!?！？])$`)
	// cellAfterNumbers matches the errors that are taken for one even as the last cell of a row.
	cellAfterNumbers = lazyregexp.New(`^#(?:N/[AD]|NV|(?:DIV/0|[\p{Lu}¡¿]+)[!?])$`)
)

// cellSeparators are those that a spreadsheet writes.
const cellSeparators = ",;\t"

// spreadsheetCell takes the rest of a line, from a #. It returns the cell
// there if that is a spreadsheet's, and "" if the # starts a comment.
func spreadsheetCell(rest string, isFirst bool, gapBefore string) string {
	end := span(rest, func(r rune) bool { return r != '"' && !isSeparator(r) })
	cell := rest[:end]
	after := strings.TrimPrefix(rest[end:], `"`)
	isHashes := strings.Trim(cell, "#") == ""
	if !isHashes && !errorWord().MatchString(cell) {
		return ""
	}
	const maxHeading = 6 // Markdown's deepest
	isInTable := strings.IndexAny(after, cellSeparators) == 0
	isMarked := markedError().MatchString(cell) || isHashes && len(cell) > maxHeading
	switch {
	case !isFirst && cellAfterNumbers().MatchString(cell):
		return cell
	case !isFirst && !strings.ContainsAny(gapBefore, cellSeparators):
		return ""
	case isInTable && cellsFollow(after, true), isMarked && cellsFollow(after, !isHashes):
		return cell
	}
	return ""
}

// cellsFollow reports whether a text is one or more numbers, and perhaps a comment after them.
// With orErrors, a spreadsheet's own cells count as numbers.
func cellsFollow(text string, orErrors bool) bool {
	found := false
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		field = strings.TrimFunc(field, isWrapping)
		_, fault := parseNumber(field)
		isCell := strings.HasPrefix(field, "##") && strings.Trim(field, "#") == "" || errorWord().MatchString(field)
		switch {
		case field == "":
		case fault == "" || isCell && orErrors:
			found = true
		default:
			return found && !isCell && strings.HasPrefix(field, "#")
		}
	}
	return found
}
