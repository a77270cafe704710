package grader

import (
	"context"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/testset"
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

// readTests solves every test, and gives it to the consumer. It also returns an empty gradebook.
func (g *Grader) readTests(ctx context.Context, consumer judge.Consumer) (*Gradebook, *judge.Reading, error) {
	job := engine.AnswerJob(g.Dialect, g.Solver)
	job.Inputs = testset.Inputs(g.Tests)
	job.Progress = g.Console.Advance
	printNote := func(test int, note engine.Note) { g.Console.Event(g.Tests[test].Input.Name, note) }
	reading, err := judge.Read(ctx, job, consumer, printNote)
	if err != nil {
		return nil, nil, err
	}
	book := &Gradebook{Unreadable: reading.Unreadable, Format: g.Dialect.Format}
	for _, test := range g.Tests {
		book.Tests = append(book.Tests, test.Input.Name)
	}
	return book, reading, nil
}

// reportFault prints why a test is invalid.
func (g *Grader) reportFault(test int, fault error) {
	g.Console.FileError(g.Tests[test].Input.Name, fault)
}

// describeFault returns that as the detail of a result.
func (g *Grader) describeFault(test int, fault error) string {
	return escape.Text(console.Describe(g.Tests[test].Input.Name, fault))
}
