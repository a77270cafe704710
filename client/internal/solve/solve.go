// Package solve takes test files to their answers through the service. However
// many files there are, their cases share one stream and its requests.
package solve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/client/internal/suite"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Sink is told what becomes of each case and file, in their order. An error from it ends the run.
type Sink interface {
	// Solved gives the answers to one or more cases. A file's first case is 1.
	Solved(test, first int, solutions []candy.Solution) error
	// Refused gives a case that the limits refuse.
	Refused(test, number int, fault *judgefile.Error) error
	// Ended follows a file's cases. Its err is nil if the file was read to its end.
	Ended(test int, err error) error
	// Flush comes before each wait for more.
	Flush() error
}

// A Job is the tests to solve, and where.
type Job struct {
	Tests     []suite.Test
	Dialect   judgefile.Dialect
	GiftsOnly bool
	Conn      *remote.Conn
	Console   *console.Console // gets notes and progress
}

// An event stands beside a batch for some of its cases and what followed them,
// so that names and positions never travel to the server.
type event struct {
	test, first, solved int

	note, refused *judgefile.Error
	ended         bool
	err           error
}

// Run solves every test, and returns an error if it could not go on.
func (j *Job) Run(ctx context.Context, sink Sink) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream := remote.NewStream[[]event](ctx, j.Conn, remote.Options{Limits: j.Dialect.Limits, GiftsOnly: j.GiftsOnly})
	defer stream.Close()
	reading.Go(func() { (&feeder{Job: j, stream: stream}).feed(ctx) })

	var last event
	for answered := 0; ; {
		events, solutions, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && answered == 0:
			return fmt.Errorf("no case was answered: %w", explain(err))
		case err != nil:
			return fmt.Errorf("stopped after %s, the last for case %d of %s: %w",
				console.Count(answered, "answer"), last.first+last.solved-1, j.Tests[last.test].Input.Name, explain(err))
		}
		answered += len(solutions)
		for _, e := range events {
			if err := j.tell(sink, e, solutions[:e.solved]); err != nil {
				return err
			}
			if solutions = solutions[e.solved:]; e.solved > 0 {
				last = e
			}
		}
		if err := sink.Flush(); err != nil {
			return err
		}
	}
}

func (j *Job) tell(sink Sink, e event, solutions []candy.Solution) error {
	if len(solutions) > 0 {
		if err := sink.Solved(e.test, e.first, solutions); err != nil {
			return err
		}
	}
	switch {
	case e.note != nil:
		j.Console.Notes(j.Tests[e.test].Input.Name)(e.note)
	case e.refused != nil:
		return sink.Refused(e.test, e.first+e.solved, e.refused)
	case e.ended:
		return sink.Ended(e.test, e.err)
	}
	return nil
}
