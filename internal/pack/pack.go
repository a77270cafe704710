// Package pack writes the whole Lanqiao problem, for a judge to import. The statement
// and the programs are the files in the folder problem. The tests are a suite, or the setter's own.
package pack

import (
	"embed"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

//go:embed problem
var files embed.FS

// A Problem is what every format of package holds.
type Problem struct {
	statement
	Time      time.Duration
	Megabytes int
	// Circles holds the one case of each test. The suite starts with the sample.
	Circles [][]uint16
}

var (
	lanqiao = judgefile.Lookup("lanqiao")
	sample  = []uint16{2, 2, 4}
)

// New returns the problem with its statement in one of the
// Languages, the contest's limits and the suite for a seed.
func New(language string, seed uint64) (Problem, error) {
	s, err := readStatement(language)
	return Problem{
		statement: s,
		Time:      time.Second,
		Megabytes: 256,
		Circles:   generate.Suite(lanqiao.Dialect(), seed),
	}, err
}

// Sample returns the test that the statement shows.
func (Problem) Sample() generate.File { return testOf(sample) }

// Seconds returns the time limit.
func (p Problem) Seconds() string { return strconv.FormatFloat(p.Time.Seconds(), 'f', -1, 64) }

func testOf(circle []uint16) generate.File {
	return generate.File{
		Input:  lanqiao.AppendFile(nil, circle),
		Answer: lanqiao.AppendAnswer(nil, candy.Play(circle)),
	}
}

// Languages lists those of the statement.
var Languages = []string{"en", "zh"}

// A statement is read from a plain text, in which "# " starts the heading of each section.
// The text has no markup, so that it suits both LaTeX and HTML.
type statement struct {
	Language string
	// The heading of the description is the problem's name.
	Description, Input, Output, Note, Source section
}

type section struct{ Heading, Text string }

func readStatement(language string) (statement, error) {
	text, err := files.ReadFile("problem/statement/" + language + ".txt")
	if err != nil {
		return statement{}, err
	}
	s := statement{Language: language}
	sections := []*section{&s.Description, &s.Input, &s.Output, &s.Note, &s.Source}
	parts := strings.Split("\n"+string(text), "\n# ")[1:]
	if len(parts) != len(sections) {
		return statement{}, fmt.Errorf("the statement in %s has %d sections", language, len(parts))
	}
	for i, part := range parts {
		heading, body, _ := strings.Cut(part, "\n")
		*sections[i] = section{Heading: heading, Text: strings.TrimSpace(body)}
	}
	return s, nil
}

// Rest returns the sections after the description, for a template.
func (s statement) Rest() []section { return []section{s.Input, s.Output, s.Note, s.Source} }

// HTML returns the section's paragraphs.
func (s section) HTML() string {
	paragraphs := strings.ReplaceAll(html.EscapeString(s.Text), "\n\n", "</p>\n<p>")
	// A browser would show a space for a line's end, which Chinese does not have between clauses.
	joined := regexp.MustCompile(`([^[:ascii:]])\n`).ReplaceAllString(paragraphs, "$1")
	return "<p>" + joined + "</p>"
}
