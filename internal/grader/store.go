package grader

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
)

// maxFromPipe keeps an endless pipe from filling the disk. It is in bytes.
const maxFromPipe = 64 << 20

// A store is an answer key that also holds the tests, for programs to run on.
type store struct {
	judge.AnswerKey
	grader *Grader
	format *judgefile.Format
	inputs safefile.Spool // the canonical cases of all the tests
	starts []int64        // of each test in the spool, and then of the next one
	text   []byte
}

func newStore(g *Grader) *store {
	s := &store{grader: g, format: g.Dialect.Format, starts: []int64{0}}
	s.IsUnbounded = true
	return s
}

func (s *store) AddCases(test int, cases *engine.Cases) error {
	s.text = s.text[:0]
	for i := range cases.Len() {
		s.text = s.format.AppendCase(s.text, cases.Circle(i))
	}
	if _, err := s.inputs.Write(s.text); err != nil {
		return err
	}
	source := s.grader.Tests[test].Input
	if source.Live && s.inputs.Size()-s.starts[test] > maxFromPipe {
		return fmt.Errorf("%s: more than %d MiB from a pipe; save it as a file", source.Name, maxFromPipe>>20)
	}
	return s.AnswerKey.AddCases(test, cases)
}

func (s *store) EndTest(test int, fault error) (needed bool, _ error) {
	if fault != nil {
		s.grader.reportFault(test, fault)
	}
	s.starts = append(s.starts, s.inputs.Size())
	return s.AnswerKey.EndTest(test, fault)
}

// trial returns a valid test, ready to be run.
func (s *store) trial(test int) Trial {
	from, to := s.starts[test], s.starts[test+1]
	lines := s.Lines(test)
	start := s.format.AppendStart(nil, len(lines))
	end := s.format.AppendEnd(nil)
	return Trial{
		Input: func() io.Reader {
			return io.MultiReader(bytes.NewReader(start), s.inputs.Section(from, to), bytes.NewReader(end))
		},
		InputSize: int64(len(start)+len(end)) + to - from,
		Cases:     len(lines),
		Answers:   s.Answers(test),
		LineOf:    func(index int) int { return lines[index] },
	}
}

// sameResult returns one result for every valid test.
func (s *store) sameResult(r Result) []Result {
	results := slices.Repeat([]Result{r}, len(s.grader.Tests))
	for test := range results {
		if fault := s.Fault(test); fault != nil {
			results[test] = newResult(check.Invalid, s.grader.describeFault(test, fault))
		}
	}
	return results
}
