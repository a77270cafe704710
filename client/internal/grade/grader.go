package grade

import (
	"context"
	"errors"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/testset"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Grader judges contestants on some tests. It reads each test only once.
type Grader struct {
	Tests   []testset.Test
	Dialect judgefile.Dialect
	Solver  engine.Solver
	Console *console.Console // gets messages and progress
	// FailFast skips a contestant's tests after the first that the contestant fails.
	FailFast bool
	// Lenient accepts a right answer among other text, with a fraction, or before a non-zero exit.
	Lenient bool
	// Examples finds the smallest failing input of each contestant, which takes further runs.
	Examples bool
}

// A testConsumer is given each test while the test is read.
type testConsumer interface {
	// addCases takes the next valid cases of a test. Their Text holds the right answers.
	addCases(test int, cases *engine.Cases) error
	// endTest follows a test's cases. The fault is "" unless the test is invalid.
	// It reports whether the test's cases may be needed for diagnosis.
	endTest(test int, fault string) (needed bool)
}

// readTests solves every test, and gives it to the consumer. It returns an empty gradebook,
// and the circles of each test for diagnosis. Those are nil if they are too many, or not needed.
func (g *Grader) readTests(ctx context.Context, consumer testConsumer) (*Gradebook, [][][]uint16, error) {
	job := engine.AnswerJob(g.Dialect, g.Solver)
	job.Inputs = testset.Inputs(g.Tests)
	job.Progress = g.Console.Advance
	reader := &testReader{grader: g, consumer: consumer, circles: make([][][]uint16, len(g.Tests))}
	summary, err := job.Run(ctx, reader.handle)
	if err != nil {
		return nil, nil, err
	}
	book := &Gradebook{Unreadable: summary.Unreadable}
	for _, test := range g.Tests {
		book.Tests = append(book.Tests, test.Input.Name)
	}
	return book, reader.circles, nil
}

// A testReader handles the engine's events. It reports invalid tests, and keeps cases for diagnosis.
type testReader struct {
	grader   *Grader
	consumer testConsumer
	store    diagnose.CaseStore
	circles  [][][]uint16 // by test
	fault    string       // of the current test
}

func (r *testReader) handle(test int, event engine.Event) error {
	name := r.grader.Tests[test].Input.Name
	switch event := event.(type) {
	case *engine.Cases:
		r.store.Add(event)
		return r.consumer.addCases(test, event)
	case engine.Note:
		r.grader.Console.Event(name, event)
	case engine.Refused:
		r.invalidate(name, event.Faults[0])
	case engine.End:
		if event.Err != nil {
			r.invalidate(name, event.Err)
		}
		needed := r.consumer.endTest(test, r.fault)
		if needed {
			r.circles[test] = r.store.Keep()
		}
		r.store.Discard()
		r.fault = ""
	}
	return nil
}

// invalidate marks the current test as invalid. Of the faults in its text, only the first is reported.
func (r *testReader) invalidate(name string, err error) {
	_, inText := errors.AsType[*judgefile.Error](err)
	if inText && r.fault != "" {
		return
	}
	r.grader.Console.FileError(name, err)
	r.fault = escape.Text(console.Describe(name, err))
}
