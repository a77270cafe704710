// Package roster fills a class's marks into its roster: a platform's exported sheet, or any table.
//
// The roster says who is who. [Read] takes the file, and [Roster.ChooseColumns] makes it a list of students
// with an id and a name. [Roster.Find] then says which of them an entry of a download shows, by having
// their id or name in its own name: none, one or several. Only an entry that shows one gets its mark written.
// Package submission joins the entries of one row. [Roster.Plan] finds the column for the marks,
// and [Plan.Fill] returns the file with only those cells changed.
//
// Anything that would be a guess is an [Error], which comes before any program runs.
package roster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/escape"
)

// Limits on a roster.
const (
	maxBytes = 16 << 20
	maxCells = 2_000_000
)

var errTooLarge = fmt.Errorf("a roster may have at most %d MiB and %d cells", maxBytes>>20, maxCells)

// An Error is for the user to mend. It says how.
type Error struct{ place, text string }

func (e *Error) Error() string { return e.place + ": " + e.text }

// Options are the user's flags. Any may be left out.
type Options struct {
	// Legacy is the encoding of CSV that is not Unicode.
	Legacy                  encoding.Encoding
	Sheet, Column, IDColumn string
	NameColumns             []string
	Overwrite               bool
}

// A Roster is a file with one or more tables.
type Roster struct {
	file    string
	options Options
	tables  []*table
	// save returns the whole file with some cells changed.
	save func(changes []change) ([]byte, error)

	ids   idIndex
	names nameIndex
}

// A table is a grid of cells, whose rows may differ in length.
type table struct {
	file, name string // CSV has no name
	rows       [][]string
	blankLines []int // of CSV, before each row
	// usesComma says that its numbers are likely to have a decimal comma, unless they show otherwise.
	usesComma bool
	// inspect tells what a cell's value does not.
	inspect func(row, column int) (hasFormula, isMerged bool)

	layout      *layout // nil if the table is no platform's
	header      int
	idColumn    int // or -1
	nameColumns []int
	marks       int
	newHeader   string // of the column for the marks, if the table does not have it yet
	students    []*Student
}

type change struct {
	sheet       string
	row, column int
	text        string
	isNumber    bool
}

// cell returns "" past the end of a row.
func (t *table) cell(row, column int) string {
	if row >= len(t.rows) || column < 0 || column >= len(t.rows[row]) {
		return ""
	}
	return strings.TrimSpace(t.rows[row][column])
}

// rowNumber returns the number that a spreadsheet shows.
func (t *table) rowNumber(row int) int {
	if t.blankLines == nil {
		return row + 1
	}
	return row + 1 + t.blankLines[row]
}

func (t *table) width() (width int) {
	for _, row := range t.rows {
		width = max(width, len(row))
	}
	return width
}

// Read reads CSV or xlsx.
func Read(path string, options Options) (*Roster, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	return parse(path, content, options)
}

func parse(file string, content []byte, options Options) (r *Roster, err error) {
	switch {
	case len(content) > maxBytes:
		err = errTooLarge
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		r, err = parseXLSX(content)
	case bytes.HasPrefix(content, []byte("\xD0\xCF\x11\xE0")):
		err = errors.New("this is Excel's old format, or has a password; save it as xlsx or CSV")
	default:
		r, err = parseCSV(content, options.Legacy)
	}
	if err != nil {
		return nil, &Error{file, err.Error()}
	}
	r.file = file
	r.options = options
	var names []string
	for _, t := range r.tables {
		t.file = file
		names = append(names, escape.Quote(t.name))
	}
	if options.Sheet == "" {
		return r, nil
	}
	isOther := func(t *table) bool { return folded(t.name) != folded(options.Sheet) }
	r.tables = slices.DeleteFunc(r.tables, isOther)
	if len(r.tables) > 0 {
		return r, nil
	}
	if slices.Equal(names, []string{`""`}) {
		return nil, &Error{file, "this is CSV, which has no sheets; leave out --sheet"}
	}
	wanted := escape.Quote(options.Sheet)
	return nil, &Error{file, "no sheet is " + wanted + "; it has " + strings.Join(names, ", ")}
}
