package judge

import (
	"context"
	"errors"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judgefile"
)

// An Attempt is a test's input, and a contestant's output for it.
type Attempt struct{ Input, Output string }

// A Judgement is the verdict on an attempt.
type Judgement struct {
	Verdict check.Verdict
	Detail  string           // of a wrong answer
	Fault   *judgefile.Error // the first, of an invalid input
}

// Judgements is what came of one contestant's attempts.
type Judgements struct {
	Attempts       []Judgement
	Accepted       int
	Cases, Refused int
	// Evidence is for diagnosis. It is nil if no output was wrong.
	Evidence []diagnose.Evidence
}

// ErrLongDetails ends a check whose details have grown past their limit.
var ErrLongDetails = errors.New("the details are too long")

// Check judges some attempts, whose details may have maxDetails bytes
// in all. Its error is ErrLongDetails, the solver's, or ctx's.
func (j Judge) Check(ctx context.Context, attempts []Attempt, maxDetails int) (*Judgements, error) {
	inputs := make([]Text, len(attempts))
	for i, attempt := range attempts {
		inputs[i] = strings.NewReader(attempt.Input)
	}
	c := &checker{attempts: attempts, room: maxDetails}
	c.Attempts = make([]Judgement, len(attempts))
	summary, err := j.job(inputs...).Run(ctx, c.handle)
	c.Cases = summary.Cases
	if len(c.Evidence) == c.Accepted {
		c.Evidence = nil
	}
	return &c.Judgements, err
}

// A checker compares each output with the answers, while they arrive.
type checker struct {
	Judgements
	attempts   []Attempt
	room       int // for further details
	store      diagnose.CaseStore
	comparison *check.Comparison // nil until the current attempt has a case
}

func (c *checker) handle(i int, event engine.Event) error {
	judgement := &c.Attempts[i]
	switch event := event.(type) {
	case *engine.Cases:
		c.store.Add(event)
		if c.comparison == nil {
			c.comparison = check.CompareFile(judgefile.NewText(strings.NewReader(c.attempts[i].Output)))
		}
		c.comparison.Expect(event.Text, func(i int) int { return event.Lines[i] })
	case engine.Refused:
		c.Refused++
		if judgement.Fault == nil {
			judgement.Fault = event.Faults[0]
		}
	case engine.End:
		if judgement.Fault == nil {
			judgement.Fault, _ = errors.AsType[*judgefile.Error](event.Err)
		}
		c.finish(judgement)
		c.room -= len(judgement.Detail)
		if c.room < 0 {
			return ErrLongDetails
		}
	}
	return nil
}

func (c *checker) finish(judgement *Judgement) {
	comparison := c.comparison
	c.comparison = nil
	if judgement.Fault != nil {
		judgement.Verdict = check.Invalid
		c.store.Discard()
		return
	}
	result, _ := comparison.Finish() // Reading a string cannot fail.
	result.Output.Cut(0)
	judgement.Verdict = result.Verdict
	judgement.Detail = result.Detail
	if result.Verdict == check.Accepted {
		c.Accepted++
	}
	c.Evidence = append(c.Evidence, diagnose.Evidence{Circles: c.store.Keep(), Result: result})
}
