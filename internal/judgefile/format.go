// Package judgefile reads judges' input files as people save them, and writes
// them in canonical form. It works on streams, and never opens a file.
// docs/formats.md is the specification.
package judgefile

import (
	"fmt"
	"strconv"

	"github.com/candyring/candyring/internal/candy"
)

// A Format is a way of laying out cases and their answers.
type Format string

// The formats, named as on the command line.
const (
	Lanqiao Format = "lanqiao" // cases to the end of the file
	Counted Format = "counted" // the number of cases first
	Sharing Format = "sharing" // cases to a 0; the answer is rounds and final count
)

// A Dialect is all that a judge asks of its files.
type Dialect struct {
	Format Format
	Limits candy.Limits
}

// GiftsOnly reports whether an answer needs nothing but the gifts.
func (f Format) GiftsOnly() bool { return f != Sharing }

// AppendStart writes what comes before the first of so many cases.
func (f Format) AppendStart(b []byte, cases int) []byte {
	if f != Counted {
		return b
	}
	return append(strconv.AppendInt(b, int64(cases), 10), '\n')
}

// AppendCase writes N on one line and the counts on the next.
func AppendCase(b []byte, circle []uint16) []byte {
	b = append(strconv.AppendInt(b, int64(len(circle)), 10), '\n')
	for _, count := range circle {
		b = append(strconv.AppendUint(b, uint64(count), 10), ' ')
	}
	b[len(b)-1] = '\n'
	return b
}

// AppendEnd writes what comes after the last case.
func (f Format) AppendEnd(b []byte) []byte {
	if f != Sharing {
		return b
	}
	return append(b, "0\n"...)
}

// AppendFile writes a whole input file.
func (f Format) AppendFile(b []byte, circles ...[]uint16) []byte {
	b = f.AppendStart(b, len(circles))
	for _, circle := range circles {
		b = AppendCase(b, circle)
	}
	return f.AppendEnd(b)
}

// AppendAnswer writes a case's answer line.
func (f Format) AppendAnswer(b []byte, s candy.Solution) []byte {
	if f != Sharing {
		return append(strconv.AppendInt(b, int64(s.Gifts), 10), '\n')
	}
	b = append(strconv.AppendInt(b, int64(s.Rounds), 10), ' ')
	return append(strconv.AppendInt(b, int64(s.Final), 10), '\n')
}

// An Error is a fault at a place in a file. Lines and columns count from 1, and columns count characters.
type Error struct {
	Line, Column int
	Text         string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Text) }

// A place is where an Error may yet be.
type place struct{ line, column int }

func (p place) errorf(format string, args ...any) *Error {
	return &Error{p.line, p.column, fmt.Sprintf(format, args...)}
}
