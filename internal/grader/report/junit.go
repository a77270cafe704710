package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
)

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
