// Package report writes a gradebook for people or for machines.
//
// [Text], [JSON], [CSV] and [JUnit] each write one format to a stream. [WriteFolder] writes the pages for
// the teacher and for each contestant, from the templates in the folder pages. A report
// is well formed and safe to show, whatever a program printed and whatever a file is called.
package report

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/mistake"
)

type jsonReport struct {
	Contestants []jsonContestant `json:"contestants"`
}

type jsonContestant struct {
	Name     string          `json:"name"`
	ID       string          `json:"id,omitempty"`
	Accepted int             `json:"accepted"`
	Total    int             `json:"total"`
	Points   *float64        `json:"points,omitempty"`
	Source   string          `json:"source,omitempty"`
	Review   []grader.Reason `json:"review"`
	jsonDiagnosis
	Tests []jsonTest `json:"tests"`
}

type jsonDiagnosis struct {
	Likely      string        `json:"likely_mistake,omitempty"`
	All         []string      `json:"likely_mistakes,omitempty"`
	Explanation string        `json:"explanation,omitempty"`
	Fix         string        `json:"fix,omitempty"`
	Example     *jsonExample  `json:"example,omitempty"`
	Location    *jsonLocation `json:"location,omitempty"`
}

type jsonExample struct {
	Input    string `json:"input"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

type jsonLocation struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func diagnosisJSON(d grader.Diagnosis, language string) jsonDiagnosis {
	out := jsonDiagnosis{All: d.Cause.Names()}
	for _, advice := range d.Cause.Advice(language) {
		out.Likely = out.All[0]
		out.Explanation = strings.TrimSpace(out.Explanation + " " + advice.Explanation)
		out.Fix = strings.TrimSpace(out.Fix + " " + advice.Fix)
	}
	if e := d.Example; e != nil {
		actual, _ := firstLines(e.Result.Output.Text)
		out.Example = &jsonExample{e.Input, e.Expected, escape.Unicode(actual)}
	}
	if l := d.Location; l != nil {
		out.Location = &jsonLocation{escape.Unicode(l.File), l.Line, l.Message}
	}
	return out
}

type jsonTest struct {
	File     string        `json:"file"`
	Verdict  check.Verdict `json:"verdict"`
	Detail   string        `json:"detail,omitempty"`
	CPU      *int64        `json:"cpu_ms,omitempty"`
	MemoryKB int64         `json:"memory_kb,omitempty"`
}

// JSON writes the gradebook as one object.
func JSON(w io.Writer, book *grader.Gradebook, language string) error {
	var report jsonReport
	for _, c := range book.Contestants {
		row := jsonContestant{
			Name:     escape.Unicode(c.Name),
			ID:       escape.Unicode(c.ID),
			Accepted: c.Count(check.Accepted),
			Total:    len(book.Tests),
			Source:   escape.Unicode(c.Source),
			Review:   append([]grader.Reason{}, c.Review...),

			jsonDiagnosis: diagnosisJSON(c.Diagnosis, language),
		}
		if points, ok := book.Marking.Points(c); ok {
			row.Points = &points
		}
		for i, result := range c.Results {
			test := jsonTest{File: escape.Unicode(book.Tests[i]), Verdict: result.Verdict, Detail: result.Detail}
			if result.Usage != nil {
				test.CPU = new(result.Usage.CPU.Milliseconds())
				test.MemoryKB = result.Usage.Peak >> 10
			}
			row.Tests = append(row.Tests, test)
		}
		report.Contestants = append(report.Contestants, row)
	}
	return json.NewEncoder(w).Encode(report)
}

// CSV writes a row for each contestant, with a column for each test.
func CSV(w io.Writer, book *grader.Gradebook) error {
	header := []string{"name", "accepted", "total"}
	for _, test := range book.Tests {
		header = append(header, escape.Cell(test))
	}
	rows := [][]string{header}
	names := labels(book)
	for _, c := range book.Contestants {
		row := []string{escape.Cell(names[c]), strconv.Itoa(c.Count(check.Accepted)), strconv.Itoa(len(book.Tests))}
		for _, result := range c.Results {
			row = append(row, string(result.Verdict))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// labels returns each contestant's name, escaped. Those who share a name get their id too.
func labels(book *grader.Gradebook) map[*grader.Contestant]string {
	everyone := slices.Concat(book.Contestants, book.Absent)
	uses := map[string]int{}
	for _, c := range everyone {
		uses[c.Name]++
	}
	labels := map[*grader.Contestant]string{}
	for _, c := range everyone {
		labels[c] = escape.Text(c.Name)
		if uses[c.Name] > 1 && c.ID != "" {
			labels[c] += " (" + escape.Text(c.ID) + ")"
		}
	}
	return labels
}

// A finding is one line of a diagnosis.
type finding struct{ label, text string }

func (f finding) String() string { return f.label + " " + f.text }

func findingsOf(d grader.Diagnosis, language string) (findings []finding) {
	for i, advice := range d.Cause.Advice(language) {
		findings = append(findings,
			finding{"likely cause:", advice.Explanation + " (" + d.Cause.Mistakes[i].Name + ")"},
			finding{"fix:", advice.Fix})
	}
	at := func(l build.Location) string {
		return fmt.Sprintf("%s:%d: %s", escape.Text(l.File), l.Line, l.Message)
	}
	if d.Location != nil {
		findings = append(findings, finding{"fails at:", at(*d.Location)})
	}
	for _, warning := range d.Warnings {
		findings = append(findings, finding{"warning:", at(warning)})
	}
	return findings
}

// A tally is a mistake, and the contestants who made it.
type tally struct {
	mistake     *mistake.Mistake
	contestants []*grader.Contestant
}

// tallies returns the mistakes of a class, the commonest first.
func tallies(book *grader.Gradebook) (all []tally) {
	for _, c := range book.Contestants {
		for _, m := range c.Cause.Mistakes {
			i := slices.IndexFunc(all, func(t tally) bool { return t.mistake == m })
			if i < 0 {
				i = len(all)
				all = append(all, tally{mistake: m})
			}
			all[i].contestants = append(all[i].contestants, c)
		}
	}
	slices.SortStableFunc(all, func(a, b tally) int { return len(b.contestants) - len(a.contestants) })
	return all
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
	Output   string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Time    string       `xml:"time,attr,omitempty"`
	Failure *junitReason `xml:"failure"`
	Error   *junitReason `xml:"error"`
	Skipped *junitReason `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitReason struct {
	Type    check.Verdict `xml:"type,attr,omitempty"`
	Message string        `xml:"message,attr"`
	Body    string        `xml:",chardata"` // GitLab shows only this.
}

type junitReport struct {
	XMLName xml.Name     `xml:"testsuites"`
	Suites  []junitSuite `xml:"testsuite"`
}

// JUnit writes a test suite for each contestant.
func JUnit(w io.Writer, book *grader.Gradebook, language string) error {
	var root junitReport
	names := labels(book)
	for _, c := range book.Contestants {
		suite := junitSuite{Name: names[c], Tests: len(book.Tests)}
		for _, f := range findingsOf(c.Diagnosis, language) {
			suite.Output = strings.TrimSpace(suite.Output + "\n" + f.String())
		}
		for i, result := range c.Results {
			suite.add(book.Tests[i], result)
		}
		root.Suites = append(root.Suites, suite)
	}
	content, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, content)
	return err
}

func (s *junitSuite) add(name string, result grader.Result) {
	test := junitCase{Name: escape.Text(name), Class: s.Name}
	if result.Usage != nil {
		test.Time = fmt.Sprintf("%.3f", result.Usage.CPU.Seconds())
	}
	reason := &junitReason{Type: result.Verdict, Message: result.Detail}
	reason.Body = string(result.Verdict) + ": " + result.Detail
	switch {
	case result.Skipped:
		test.Skipped = &junitReason{Message: result.Detail}
		s.Skipped++
	case result.Verdict == check.Invalid || result.Verdict == check.NotRun:
		test.Error = reason
		s.Errors++
	case result.Verdict != check.Accepted:
		if s.Output != "" {
			reason.Body += "\n" + s.Output
		}
		test.Failure = reason
		s.Failures++
	default:
		test.Output = result.Detail
	}
	s.Cases = append(s.Cases, test)
}
