package grader

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/judgefile"
)

// maxFromPipe keeps an endless pipe from filling the disk. It is in bytes.
const maxFromPipe = 64 << 20

// A store is the judge.Consumer that holds the tests for programs to run on.
type store struct {
	grader *Grader
	format *judgefile.Format
	tests  []storedTest
	inputs safefile.Spool // the canonical cases of all the tests
	text   []byte
}

type storedTest struct {
	fault    string // "" if the test is valid
	from, to int64  // in the spool
	cases    int
	answers  []byte
	// lineSteps holds the distance from each case's line to the next case's, as varints.
	lineSteps []byte
	lastLine  int
}

func newStore(g *Grader) *store {
	return &store{grader: g, format: g.Dialect.Format, tests: make([]storedTest, len(g.Tests))}
}

func (s *store) AddCases(test int, cases *engine.Cases) error {
	t := &s.tests[test]
	if t.cases == 0 {
		t.from = s.inputs.Size()
	}
	t.cases += cases.Len()
	t.answers = append(t.answers, cases.Text...)
	s.text = s.text[:0]
	for i, line := range cases.Lines {
		s.text = s.format.AppendCase(s.text, cases.Circle(i))
		t.lineSteps = binary.AppendUvarint(t.lineSteps, uint64(line-t.lastLine))
		t.lastLine = line
	}
	if _, err := s.inputs.Write(s.text); err != nil {
		return err
	}
	t.to = s.inputs.Size()
	source := s.grader.Tests[test].Input
	if source.Live && t.to-t.from > maxFromPipe {
		return fmt.Errorf("%s: more than %d MiB from a pipe; save it as a file", source.Name, maxFromPipe>>20)
	}
	return nil
}

func (s *store) EndTest(test int, fault error) (needed bool, _ error) {
	if fault != nil {
		s.grader.reportFault(test, fault)
		s.tests[test].fault = s.grader.describeFault(test, fault)
	}
	return fault == nil, nil
}

// trial returns a valid test, ready to be run.
func (s *store) trial(test int) Trial {
	t := &s.tests[test]
	start := s.format.AppendStart(nil, t.cases)
	end := s.format.AppendEnd(nil)
	return Trial{
		Input: func() io.Reader {
			return io.MultiReader(bytes.NewReader(start), s.inputs.Section(t.from, t.to), bytes.NewReader(end))
		},
		InputSize: int64(len(start)+len(end)) + t.to - t.from,
		Cases:     t.cases,
		Answers:   t.answers,
		LineOf:    t.lineOf,
	}
}

// sameResult returns one result for every valid test.
func (s *store) sameResult(r Result) []Result {
	results := make([]Result, len(s.tests))
	for i, t := range s.tests {
		results[i] = r
		if t.fault != "" {
			results[i] = newResult(check.Invalid, t.fault)
		}
	}
	return results
}

func (t *storedTest) lineOf(index int) int {
	line := 0
	steps := t.lineSteps
	for range index + 1 {
		step, size := binary.Uvarint(steps)
		line += int(step)
		steps = steps[size:]
	}
	return line
}
