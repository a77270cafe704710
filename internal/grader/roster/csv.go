package roster

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/candyring/candyring/internal/lazyregexp"
)

// A csvFile knows where each cell lies in its text, so that all the other bytes can stay as they are.
type csvFile struct {
	encoding  encoding.Encoding
	text      string
	separator rune
	rows      [][]string
	spans     [][]span
}

type span struct{ from, to int }

func encodingOf(content []byte, legacy encoding.Encoding) (encoding.Encoding, error) {
	switch {
	case bytes.HasPrefix(content, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case bytes.HasPrefix(content, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), nil
	case bytes.HasPrefix(content, []byte("\uFEFF")):
		return unicode.UTF8BOM, nil
	case bytes.Contains(content, []byte{0}):
		return nil, errors.New("this is no text, or is UTF-16 with no byte order mark; save it as CSV in UTF-8")
	case utf8.Valid(content):
		return unicode.UTF8, nil
	case legacy == nil:
		return nil, errors.New("this is not UTF-8; name its encoding, as with --name-encoding gbk")
	}
	return legacy, nil
}

func parseCSV(content []byte, legacy encoding.Encoding) (*Roster, error) {
	chosen, err := encodingOf(content, legacy)
	if err != nil {
		return nil, err
	}
	// The decoder replaces bad input, which then does not come back.
	text, _ := chosen.NewDecoder().String(string(content))
	if back, err := chosen.NewEncoder().String(text); err != nil || back != string(content) {
		return nil, fmt.Errorf("this is not valid %v, so it could not be written back unchanged", chosen)
	}
	// The separator is the one that gives the most rows of one length.
	var best *csvFile
	var firstErr error
	for _, separator := range ",;\t" {
		f := &csvFile{encoding: chosen, text: text, separator: separator}
		err := f.split(false)
		if errors.Is(err, csv.ErrBareQuote) { // as in a name that was typed with a nickname
			err = f.split(true)
		}
		if err == nil && (best == nil || f.regularity() > best.regularity()) {
			best = f
		}
		if firstErr == nil && strings.ContainsRune(text, separator) {
			firstErr = err
		}
	}
	if best == nil || firstErr != nil && best.regularity() == 0 {
		return nil, cmp.Or(firstErr, errors.New("a quote is not closed"))
	}
	t := &table{rows: best.rows, blankLines: best.blankLines(), usesComma: best.separator == ';'}
	t.inspect = func(int, int) (bool, bool) { return false, false }
	return &Roster{tables: []*table{t}, save: best.save}, nil
}

var loneCR = lazyregexp.New(`\r([^\n]|$)`)

func (f *csvFile) split(lazyQuotes bool) error {
	f.rows = nil
	f.spans = nil
	text := loneCR().ReplaceAllString(f.text, "\n$1")
	lineStarts := []int{0}
	for line := range strings.Lines(text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = f.separator
	r.FieldsPerRecord = -1
	r.LazyQuotes = lazyQuotes
	for cells := 0; cells <= maxCells; {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		spans := make([]span, len(row))
		end := len(strings.TrimRight(text[:r.InputOffset()], "\r\n"))
		for i := range slices.Backward(row) {
			line, column := r.FieldPos(i)
			spans[i] = span{min(lineStarts[line-1]+column-1, end), end}
			end = spans[i].from - 1
		}
		f.rows = append(f.rows, row)
		f.spans = append(f.spans, spans)
		cells += len(row)
	}
	return errTooLarge
}

// blankLines counts those before each row, which the reader has passed over.
func (f *csvFile) blankLines() (counts []int) {
	blanks, end := 0, 0
	for row, spans := range f.spans {
		between := strings.ReplaceAll(f.text[end:max(end, spans[0].from)], "\r\n", "\n")
		blanks += len(between) - min(row, 1)
		counts = append(counts, blanks)
		end = spans[len(spans)-1].to
	}
	return counts
}

// regularity is 0 if no row has two cells.
func (f *csvFile) regularity() (best int) {
	const maxWidth = 1 << 10
	rows := map[int]int{} // by length
	for _, row := range f.rows {
		rows[len(row)]++
		if len(row) > 1 {
			best = max(best, rows[len(row)]*maxWidth+min(len(row), maxWidth-1))
		}
	}
	return best
}

func (f *csvFile) save(changes []change) ([]byte, error) {
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(a.row-b.row, a.column-b.column) })
	var text strings.Builder
	copied := 0
	added := map[int]int{} // cells, by row
	for _, c := range changes {
		if _, err := f.encoding.NewEncoder().String(c.text); err != nil {
			continue // Only feedback can have such a character, and the marks matter more.
		}
		spans := f.spans[c.row]
		old := spans[min(c.column, len(spans)-1)]
		isQuoted := strings.HasPrefix(f.text[old.from:old.to], `"`)
		separators := max(0, c.column+1-len(spans)-added[c.row])
		if separators > 0 {
			old.from = old.to
			added[c.row] += separators
		}
		text.WriteString(f.text[copied:old.from])
		text.WriteString(strings.Repeat(string(f.separator), separators))
		if isQuoted || strings.ContainsAny(c.text, "\"\r\n"+string(f.separator)) {
			c.text = `"` + strings.ReplaceAll(c.text, `"`, `""`) + `"`
		}
		text.WriteString(c.text)
		copied = old.to
	}
	text.WriteString(f.text[copied:])
	return f.encoding.NewEncoder().Bytes([]byte(text.String()))
}
