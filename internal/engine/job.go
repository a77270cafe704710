package engine

import (
	"cmp"
	"context"
	"io"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// defaultBlockSize is the text in a block, in bytes. It is about 2,600 of the contest's
// cases: enough to fill the kernel's lanes, and little enough to stay in a core's cache.
const defaultBlockSize = 512 << 10

// minBlockSize is the least text that is worth a worker of its own.
const minBlockSize = 32 << 10

// An Input is a judge file.
type Input struct {
	Name string
	// Open returns the content. If that is also an io.ReaderAt and
	// an io.Seeker, several workers read parts of it at the same time.
	Open func() (io.ReadCloser, error)
	// Size is the size of the content, or 0 if that is not known. Small inputs are opened in parallel.
	Size int64
	// Live means that a read may wait, as on a pipe or a terminal. Its cases
	// are answered without waiting for more text.
	Live bool
	// Checksummed means that reading to the end reveals any damage. Damage first shows as text
	// that makes no sense. So after a fault in the text, the job reads on to find the true cause.
	Checksummed bool
}

// A Job reads some inputs and solves their cases.
type Job struct {
	Inputs  []Input
	Dialect judgefile.Dialect
	// AllFaults reports every fault of a refused case, not only the first.
	AllFaults bool
	// Strict reports every difference from the canonical form, as a Note that counts as a fault.
	Strict bool

	// Solver solves the cases. If it is nil, the cases are only read.
	Solver    Solver
	GiftsOnly bool

	// Print, if set, appends the text for some solved cases to b. It is called from many goroutines at once.
	Print func(b []byte, input int, cases *Cases) []byte
	// Progress, if set, is told how many more bytes were read. It must be safe for concurrent use.
	Progress func(bytes int)
	// Recover, if set, is deferred in each worker, so that it can turn a panic into an error.
	Recover func(*error)

	blockSize int // Tests set this to a small value.
}

// AnswerJob returns a job, with no inputs yet, whose Cases hold the judge's answer lines as their Text.
func AnswerJob(dialect judgefile.Dialect, solver Solver) *Job {
	return &Job{
		Dialect:   dialect,
		Solver:    solver,
		GiftsOnly: dialect.Format.GiftsOnly,
		Print: func(b []byte, _ int, cases *Cases) []byte {
			return dialect.Format.AppendAnswers(b, cases.Solutions)
		},
	}
}

// chooseBlockSize makes the blocks smaller if there is too little text to give one to each worker.
func (j *Job) chooseBlockSize(ctx context.Context) int {
	largest := defaultBlockSize
	if j.Solver != nil {
		largest = j.Solver.BlockSize()
	}
	var total int64
	for _, input := range j.Inputs {
		if input.Size == 0 {
			return largest
		}
		total += input.Size
	}
	return int(min(max(total/int64(j.concurrency(ctx)), minBlockSize), int64(largest)))
}

// A Summary counts what a job found.
type Summary struct {
	Cases      int // admitted or refused
	Faults     int // in the text of the inputs
	Unreadable int // inputs that could not be read to their end
}

// Run reads every input and gives the events to handle. An input that fails does not end
// the job. Run returns an error only if the handler or the solver fails, or if ctx ends.
func (j *Job) Run(ctx context.Context, handle Handler) (Summary, error) {
	r := newRun(j, handle)
	r.source.blockSize = cmp.Or(j.blockSize, j.chooseBlockSize(ctx))
	defer r.source.close()
	return r.workAll(ctx)
}

// An Event is something that a Job found in an input. It is one of *Cases, Refused,
// Note, End and Flush. An event and its slices are valid only until the Handler returns.
type Event interface{ isEvent() }

// A Handler receives a job's events, one at a time and in the order of the text.
// The input is an index in Job.Inputs. An error ends the job.
type Handler func(input int, event Event) error

// Cases are consecutive cases that the limits admit.
type Cases struct {
	// First is the number of the first of these cases. An input's cases are numbered from 1.
	First int
	// Lines holds the line of each case's N.
	Lines []int
	// Solutions holds the solution of each case. It is nil if the job has no Solver.
	Solutions []candy.Solution
	// Text is what Job.Print made of these cases.
	Text []byte

	batch    *candy.Batch
	from, to int // in batch
}

// Len returns the number of cases.
func (c *Cases) Len() int { return c.to - c.from }

// Circle returns the counts of case i, from 0.
func (c *Cases) Circle(i int) []uint16 { return c.batch.Circle(c.from + i) }

// Refused is a case that the limits refuse.
type Refused struct {
	Number int
	// Faults holds the first fault of the case, or all its faults with Job.AllFaults.
	Faults []*judgefile.Error
}

// A Note reports a skipped title, or with Job.Strict a difference from the canonical form.
type Note struct {
	Message *judgefile.Error
}

// End is the last event of each input.
type End struct {
	// Err is nil if the input was read to its end. It is a *judgefile.Error if a fault
	// in the text ended the input. Any other error means that the input could not be read.
	Err error
}

// Flush tells a handler to write out what it has buffered. It comes before each wait for
// a live input, after the last input, and otherwise a few times a second.
type Flush struct{}

func (*Cases) isEvent()  {}
func (Refused) isEvent() {}
func (Note) isEvent()    {}
func (End) isEvent()     {}
func (Flush) isEvent()   {}
