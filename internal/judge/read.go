package judge

import (
	"context"
	"errors"
	"hash/crc32"
	"io"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Consumer is given each test while the test is read. An error from it ends the reading.
type Consumer interface {
	// AddCases takes the next valid cases of a test. Their Text holds the right answers.
	AddCases(test int, cases *engine.Cases) error
	// EndTest follows a test's cases. The fault is nil unless the test is invalid.
	// It reports whether diagnosis may need the test's cases.
	EndTest(test int, fault error) (needed bool, err error)
}

// A Reading is what is left once some tests have been read.
type Reading struct {
	engine.Summary
	Refused int // cases
	// Circles holds the cases of each test. They are nil if they were too many, or not needed.
	Circles [][][]uint16
	// Digests holds a hash of each test's answers.
	Digests []uint32
}

// Read runs an engine.AnswerJob, and gives each test to the consumer. onNote may be nil.
func Read(
	ctx context.Context, job *engine.Job, consumer Consumer, onNote func(test int, note engine.Note),
) (*Reading, error) {
	r := &Reading{Circles: make([][][]uint16, len(job.Inputs)), Digests: make([]uint32, len(job.Inputs))}
	var store diagnose.CaseStore
	var fault error // of the current test
	var err error
	r.Summary, err = job.Run(ctx, func(test int, event engine.Event) error {
		switch event := event.(type) {
		case *engine.Cases:
			for i := range event.Len() {
				if isKept := store.Add(event.Circle(i)); !isKept {
					break
				}
			}
			r.Digests[test] = crc32.Update(r.Digests[test], crc32.IEEETable, event.Text)
			return consumer.AddCases(test, event)
		case engine.Note:
			if onNote != nil {
				onNote(test, event)
			}
		case engine.Refused:
			r.Refused++
			fault = mainFault(fault, event.Faults[0])
		case engine.End:
			needed, err := consumer.EndTest(test, mainFault(fault, event.Err))
			if needed {
				r.Circles[test] = store.Keep()
			}
			store.Discard()
			fault = nil
			return err
		}
		return nil
	})
	return r, err
}

// mainFault returns the first fault in a test's text, unless the rest could not be read. Either may be nil.
func mainFault(earlier, later error) error {
	_, inText := errors.AsType[*judgefile.Error](later)
	if earlier != nil && (later == nil || inText) {
		return earlier
	}
	return later
}

// Evidence pairs a contestant's results with the cases of the tests, for diagnosis.
func (r *Reading) Evidence(resultOf func(test int) check.Result) (evidence []diagnose.Evidence) {
	for test, circles := range r.Circles {
		if result := resultOf(test); result.Verdict.Tested() {
			evidence = append(evidence, diagnose.Evidence{Test: test, Circles: circles, Result: result})
		}
	}
	return evidence
}

// A Comparer is the Consumer that compares saved outputs with the answers, while
// those arrive. So its memory does not grow with a test. The caller must Close it.
type Comparer struct {
	// Open returns a test's output, or nil if there is none.
	Open func(test int) (io.ReadCloser, error)
	// Done takes the outcome of each test in turn. It returns what EndTest does.
	Done func(test int, outcome Outcome) (needed bool, err error)

	// Of the current test's output.
	content    io.ReadCloser
	text       *judgefile.Text
	comparison *check.Comparison
	err        error
}

// An Outcome is the result of one saved output. Its verdict is Accepted, WrongAnswer, Missing or Invalid.
type Outcome struct {
	check.Result
	// Err is the fault of an Invalid test, or why a Missing output could not be read.
	Err error
	// Mark describes the output's byte-order mark. It is empty if there is none.
	Mark string
	// CtrlZLine and CtrlZColumn are the place of the output's first Ctrl-Z, or 0.
	CtrlZLine, CtrlZColumn int
}

// AddCases compares the next part of the output.
func (c *Comparer) AddCases(test int, cases *engine.Cases) error {
	if cases.First == 1 {
		c.start(test)
	}
	c.expect(cases.Text, cases.Lines)
	return nil
}

func (c *Comparer) start(test int) {
	c.content, c.err = c.Open(test)
	if c.content != nil {
		c.text = judgefile.NewText(c.content)
		c.comparison = check.CompareFile(c.text)
	}
}

func (c *Comparer) expect(answers []byte, lines []int) {
	if c.comparison != nil {
		c.comparison.Expect(answers, func(i int) int { return lines[i] })
	}
}

// EndTest reads the rest of the output, and calls Done.
func (c *Comparer) EndTest(test int, fault error) (needed bool, err error) {
	defer c.Close()
	if fault != nil {
		return c.Done(test, Outcome{Result: check.Result{Verdict: check.Invalid}, Err: fault})
	}
	var outcome Outcome
	if c.comparison != nil {
		outcome.Result, c.err = c.comparison.Finish()
		outcome.Mark = c.text.Mark()
		outcome.CtrlZLine, outcome.CtrlZColumn = c.comparison.CtrlZ()
	}
	if c.comparison == nil || c.err != nil {
		outcome = Outcome{Result: check.Result{Verdict: check.Missing}, Err: c.err}
	}
	return c.Done(test, outcome)
}

// Close closes the current output.
func (c *Comparer) Close() {
	if c.content != nil {
		_ = c.content.Close()
	}
	*c = Comparer{Open: c.Open, Done: c.Done}
}
