package pack

import (
	"fmt"
	"html"
	"regexp"
	"strings"
)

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
