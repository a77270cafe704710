package judge

import (
	"context"
	"fmt"

	"github.com/candyring/candyring/internal/engine"
)

// maxKeyCases keeps an AnswerKey within about 200 MB.
const maxKeyCases = 10_000_000

// An AnswerKey is the Consumer that keeps the right answers, so that one reading of the tests serves a class.
// The zero value is ready for use. Once it is filled, it is safe for concurrent use.
type AnswerKey struct {
	// IsUnbounded lifts the limit on cases, for a caller that has no other way to grade.
	IsUnbounded bool

	tests   []keyTest
	current keyTest
	cases   int
}

type keyTest struct {
	answers []byte
	lines   []int // on which its cases start
	fault   error
}

// AddCases keeps some answers.
func (k *AnswerKey) AddCases(_ int, cases *engine.Cases) error {
	k.cases += cases.Len()
	if k.cases > maxKeyCases && !k.IsUnbounded {
		return fmt.Errorf(
			"the tests have more than %d million cases; grade one contestant at a time",
			maxKeyCases/1_000_000,
		)
	}
	k.current.answers = append(k.current.answers, cases.Text...)
	k.current.lines = append(k.current.lines, cases.Lines...)
	return nil
}

// EndTest keeps a test's fault.
func (k *AnswerKey) EndTest(_ int, fault error) (needed bool, _ error) {
	if fault != nil {
		k.current = keyTest{fault: fault}
	}
	k.tests = append(k.tests, k.current)
	k.current = keyTest{}
	return fault == nil, nil
}

// Fault returns why a test is invalid, or nil.
func (k *AnswerKey) Fault(test int) error { return k.tests[test].fault }

// Answers returns a line for each of a test's cases.
func (k *AnswerKey) Answers(test int) []byte { return k.tests[test].answers }

// Lines returns the line on which each of a test's cases starts.
func (k *AnswerKey) Lines(test int) []int { return k.tests[test].lines }

// Compare gives every test to a comparer, as reading them would.
func (k *AnswerKey) Compare(ctx context.Context, c *Comparer) error {
	for test, t := range k.tests {
		if len(t.lines) > 0 {
			c.start(test)
			c.expect(t.answers, t.lines)
		}
		if _, err := c.EndTest(test, t.fault); err != nil {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}
