package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// How much a page shows.
const (
	maxOutputLines = 20
	maxOutputBytes = 2000
	maxSourceLines = 1000
	maxLineLength  = 400 // characters
	maxListings    = 5
)

// A piece is some of a contestant's text, escaped, or else our word for what cannot be shown.
type piece struct {
	Text   string
	IsOurs bool
}

var beyondASCII = lazyregexp.New(`[^\x00-\x7f]+`)

// piecesOf shows text that is not UTF-8 as that, since parts of it would otherwise look like other letters.
func (s *site) piecesOf(text string) (pieces []piece) {
	if utf8.ValidString(text) {
		return visible(text)
	}
	for i, part := range beyondASCII().Split(text, -1) {
		if i > 0 {
			pieces = append(pieces, piece{Text: s.words.NotUTF8, IsOurs: true})
		}
		pieces = append(pieces, visible(part)...)
	}
	return pieces
}

// visible escapes whatever a browser would hide or act on, and keeps the lines.
func visible(text string) []piece {
	if text == "" {
		return nil
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = escape.Shorten(line, maxLineLength)
	}
	return []piece{{Text: strings.Join(lines, "\n")}}
}

func firstLines(text string) (start string, isCut bool) {
	lines := strings.SplitAfterN(text, "\n", maxOutputLines+1)
	start = strings.Join(lines[:min(len(lines), maxOutputLines)], "")
	for len(start) > maxOutputBytes {
		_, size := utf8.DecodeLastRuneInString(start)
		start = start[:len(start)-size]
	}
	return start, len(start) < len(text)
}

// A listing is some lines of a source.
type listing struct {
	File    string
	Lines   []sourceLine
	LeftOut string
}

type sourceLine struct {
	Number   int
	Pieces   []piece
	IsMarked bool
}

// An excerpt is what a tool said, with the lines around the place.
type excerpt struct {
	Place, Message string
	Hints          []string
	listing
}

// decode takes a source or an output that is not UTF-8 to be in the class's encoding, if that is known.
func (s *site) decode(text string) string {
	if s.legacy != nil && !utf8.ValidString(text) {
		text, _ = s.legacy.NewDecoder().String(text)
	}
	return text
}

// linesOf splits a source as compilers do.
func (s *site) linesOf(source []byte) []string {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s.decode(string(source)))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// listingOf takes the first and the last line's number, and the one to mark or 0.
func (s *site) listingOf(file string, lines []string, first, last, marked int) listing {
	l := listing{File: escape.Text(file)}
	for number := max(1, first); number <= min(len(lines), last); number++ {
		l.Lines = append(l.Lines, sourceLine{number, s.piecesOf(lines[number-1]), number == marked})
	}
	return l
}

func (s *site) excerptAt(c *grader.Contestant, l build.Location) *excerpt {
	const around = 2 // lines
	return &excerpt{
		Place:   fmt.Sprintf(s.words.AtLine, escape.Text(l.File), l.Line),
		Message: l.Message,
		listing: s.listingOf(l.File, s.linesOf(c.Files[l.File]), l.Line-around, l.Line+around, l.Line),
	}
}

// hintsFor returns our own sentence on a tool's message, which is in English.
func (s *site) hintsFor(c *grader.Contestant, message string) []string {
	isInMessage := func(sign string) bool { return strings.Contains(message, sign) }
	for _, h := range s.words.Hints {
		if slices.ContainsFunc(strings.Split(h.signs, "|"), isInMessage) {
			return []string{h.sentence}
		}
	}
	if s.words.CompileHint != "" && slices.ContainsFunc(c.Results, isCompileError) {
		return []string{s.words.CompileHint}
	}
	return nil
}

// listingsOf starts with the file at which the program starts.
func (s *site) listingsOf(c *grader.Contestant) (listings []listing) {
	names := slices.SortedFunc(maps.Keys(c.Files), files.CompareNames)
	if i := slices.Index(names, c.MainFile()); i > 0 {
		names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	for _, name := range names[:min(len(names), maxListings)] {
		marked := 0
		if c.Location != nil && c.Location.File == name {
			marked = c.Location.Line
		}
		lines := s.linesOf(c.Files[name])
		l := s.listingOf(name, lines, 1, maxSourceLines, marked)
		if len(lines) > maxSourceLines {
			l.LeftOut = fmt.Sprintf(s.words.LinesLeftOut, len(lines)-maxSourceLines)
		}
		listings = append(listings, l)
	}
	return listings
}
