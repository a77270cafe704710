// Package judge solves whole inputs and judges saved outputs, for the command line and the server alike.
//
// [Read] solves each test, hands it to a [Consumer], and keeps its cases for diagnosis. [Comparer] is the
// consumer that compares outputs with the answers, and [AnswerKey] keeps the answers for a whole class.
// A [Judge] does all that for the texts that a server is sent.
package judge

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Judge reads texts of one dialect.
type Judge struct {
	Dialect judgefile.Dialect
	Solver  engine.Solver
	// Recover is as in engine.Job.
	Recover func(*error)
}

// job returns a job whose Cases hold their answer lines.
func (j Judge) job() *engine.Job {
	job := engine.AnswerJob(j.Dialect, j.Solver)
	job.Recover = j.Recover
	return job
}

// MaxFaults is the most refused cases of one file that are described.
const MaxFaults = 100

// A File is an input that is being solved, part by part.
type File struct {
	feed    *engine.Feed
	answers Answers // of the current part
	faults  int     // that have been described
}

// Answers is what came of one part of a file.
type Answers struct {
	// Output has a line for each case that the part completed.
	Output []byte
	// Faults holds the first fault of each refused case, with its place in the whole file.
	Faults []*judgefile.Error
	// Fatal is the fault that ended the file, or nil.
	Fatal          *judgefile.Error
	Cases, Refused int
}

// NewFile starts an input.
func (j Judge) NewFile() *File {
	f := new(File)
	f.feed = j.job().Feed(f.add)
	return f
}

// Solve is as Write in engine.Feed. Its error is the solver's, or ctx's.
func (f *File) Solve(ctx context.Context, part []byte, isLast bool) (Answers, error) {
	err := f.feed.Write(ctx, part, isLast)
	answers := f.answers
	f.answers = Answers{}
	return answers, err
}

func (f *File) add(_ int, event engine.Event) error {
	a := &f.answers
	switch event := event.(type) {
	case *engine.Cases:
		a.Output = append(a.Output, event.Text...)
		a.Cases += event.Len()
	case engine.Refused:
		a.Output = append(a.Output, judgefile.RefusedLine...)
		a.Cases++
		a.Refused++
		if f.faults < MaxFaults {
			a.Faults = append(a.Faults, event.Faults[0])
			f.faults++
		}
	case engine.End:
		a.Fatal, _ = errors.AsType[*judgefile.Error](event.Err)
	}
	return nil
}

// SolveTo writes the answers to an input of any size, as they become known. What it
// returns has no Output. An error is that of the input, the writer, the solver or ctx.
func (j Judge) SolveTo(ctx context.Context, w io.Writer, input engine.Input) (Answers, error) {
	var f File
	buffered := bufio.NewWriterSize(w, 64<<10)
	job := j.job()
	job.Inputs = []engine.Input{input}
	_, err := job.Run(ctx, func(_ int, event engine.Event) error {
		_ = f.add(0, event) // It cannot fail.
		_, err := buffered.Write(f.answers.Output)
		f.answers.Output = f.answers.Output[:0]
		switch event := event.(type) {
		case engine.Flush:
			return buffered.Flush()
		case engine.End:
			if f.answers.Fatal == nil {
				return event.Err
			}
		}
		return err
	})
	return f.answers, cmp.Or(err, buffered.Flush())
}
