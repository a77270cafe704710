package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/mistake"
)

//go:embed pages
var pages embed.FS

// maxColumns is the most tests that the pages show one by one.
const maxColumns = 200

// Options say how to write a report's folder.
type Options struct {
	// Language is one of mistake.Languages.
	Language string
	// Legacy is the encoding of sources that are not UTF-8. It may be nil.
	Legacy encoding.Encoding
	// Roster was joined to the gradebook's contestants, and may be nil. Extension is that of its file.
	Roster    *roster.Plan
	Extension string
}

// A site makes the pages of one report.
type site struct {
	book        *grader.Gradebook
	words       *words
	language    string
	legacy      encoding.Encoding
	isForMoodle bool // its worksheet is filled in
	now         time.Time
	templates   *template.Template
	people      map[*grader.Contestant]person
	testNames   []string
}

// A person is a contestant as the pages show one.
type person struct {
	Name, ID, File  string
	Label           string // the name, with the id if that is needed to tell who it is
	Accepted, Total int
	Percent         string // empty if there is no mark
	Mark            string // the points alone
	Points          string // with the full mark; empty if there are none
	Causes          []cause
}

type cause struct {
	Name string
	mistake.Advice
}

// A testResult is one cell of the grid.
type testResult struct {
	Test, Heading, Mark, Meaning, Class string
	Verdict                             check.Verdict
}

func newSite(book *grader.Gradebook, o Options) (s *site, err error) {
	s = &site{
		book: book, words: translations[o.Language], language: o.Language, legacy: o.Legacy, now: time.Now(),
		people: map[*grader.Contestant]person{}, testNames: shortNames(book.Tests),
	}
	s.isForMoodle = o.Roster != nil && o.Roster.IsMoodle
	functions := template.FuncMap{"words": func() *words { return s.words }}
	if s.templates, err = template.New("").Funcs(functions).ParseFS(pages, "pages/*"); err != nil {
		return nil, err
	}
	names := labels(book)
	for _, c := range book.Absent {
		s.people[c] = person{Label: names[c]}
	}
	for i, c := range book.Contestants {
		p := person{
			Name: escape.Text(c.Name), ID: escape.Text(c.ID), File: pageName(i+1, c), Label: names[c],
			Accepted: c.Count(check.Accepted), Total: c.Valid(), Percent: percentOf(c),
		}
		if p.Mark = pointsOf(book, c); p.Mark != "" {
			p.Points = fmt.Sprintf(s.words.OutOf, p.Mark, s.fullMark())
		}
		for j, advice := range c.Cause.Advice(o.Language) {
			p.Causes = append(p.Causes, cause{c.Cause.Mistakes[j].Name, advice})
		}
		s.people[c] = p
	}
	return s, nil
}

// shortNames leaves out the folders and the extension that all the tests share.
func shortNames(tests []string) (names []string) {
	first := filepath.ToSlash(tests[0])
	folder := first[:strings.LastIndexByte(first, '/')+1]
	extension := path.Ext(first)
	for _, test := range tests {
		for !strings.HasPrefix(filepath.ToSlash(test), folder) {
			folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
		}
		if !strings.HasSuffix(test, extension) {
			extension = ""
		}
	}
	for _, test := range tests {
		names = append(names, escape.Text(strings.TrimSuffix(test[len(folder):], extension)))
	}
	return names
}

func (s *site) resultOf(c *grader.Contestant, test int) testResult {
	r := c.Results[test]
	shown := testResult{
		Test: s.testNames[test], Heading: strconv.Itoa(test + 1), Verdict: r.Verdict, Mark: marks[r.Verdict],
		Meaning: s.words.Verdicts[r.Verdict], Class: "other",
	}
	// A column is narrow, but a test that is named by a number must not get another.
	if name := path.Base(shown.Test); len(name) <= 3 {
		shown.Heading = name
	}
	switch {
	case r.Verdict == check.Accepted:
		shown.Mark = "✓"
		shown.Class = "pass"
	case r.Verdict.Tested() || isCompileError(r):
		shown.Class = "fail"
	}
	return shown
}

func render[T classView | contestantView](s *site, name string, view T) ([]byte, error) {
	page := bytes.NewBufferString(pageStart)
	err := s.templates.ExecuteTemplate(page, name, view)
	return page.Bytes(), err
}

// words holds all the text of the pages in one language. Some fields are formats for Sprintf.
type words struct {
	Code     string // for the attribute lang
	Comma    string // between the items of a list
	Verdicts map[check.Verdict]string
	Reasons  map[grader.Reason]string
	// Endings say why a run failed. That of Failed takes the exit status.
	Endings map[runner.Ending]string
	// Hints explain the tools' messages, which are in English. CompileHint is for any other compile error.
	Hints       []hint
	CompileHint string

	ClassTitle, Summary, NeedALook, Scores, Causes, DidNotCompile, NoCause string
	CrashesAtALine, PartialName, ZeroForMoodle                             string
	OutOf, ShareRule, AllOrNothingRule, NoMark, NothingToJudge, OneByOne   string
	Results, Contestant, Score, PointsColumn                               string

	Accepted, Points, Uncounted, AllPassed, NotJudged, BestOf, Erratic string
	CompilerSaid, OthersUnbuilt, WhatWentWrong, Fix, CauseUnknown      string
	Where, AtLine, Warnings, Crashed, ItSaid, Endless                  string
	Smallest, Input, Expected, Actual, Nothing, Cut, NotUTF8           string
	EveryTest, Tests, Usage, LeftOut                                   string
	Source, LinesLeftOut, HowJudged, Limits, Toolchain, Date           string

	RoundByRound, HowToRead, PassesLeft, PassesRight, RightGame, YourGame, Round, Gifts, Total string
	GamesPart, TotalsPart, YoursStops, RightStops, Marked, SomeChildren, OddCounts             string
	Prints, NeverEnds                                                                          string
}

// A hint is a sentence for a message that has one of some signs, which have "|" between them.
type hint struct{ signs, sentence string }

var translations = map[string]*words{"en": &english, "zh": &chinese}
