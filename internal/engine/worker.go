package engine

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A run is a job in progress. Each worker takes one block of text at a time through these steps:
//
//	plan      one block at a time: decide which text the block gets
//	read      in parallel
//	lex       in parallel: the text becomes numbers and line endings
//	frame     in the order of the text: the lines become cases
//	solve     in parallel, and print
//	deliver   in the order of the text: the handler gets the events
//
// A block stays with its worker, and so it stays in that core's cache.
type run struct {
	job      *Job
	source   *source
	framing  *framing
	delivery *delivery
	workers  *errgroup.Group
	started  atomic.Int64 // workers
	cores    int64
}

func newRun(j *Job, handle Handler) *run {
	return &run{
		job:      j,
		cores:    int64(runtime.GOMAXPROCS(0)),
		source:   &source{job: j},
		framing:  &framing{job: j, input: -1},
		delivery: &delivery{inputs: j.Inputs, handle: handle},
	}
}

// workAll takes all the text that the source has through the steps.
func (r *run) workAll(ctx context.Context) (Summary, error) {
	r.workers, ctx = errgroup.WithContext(ctx)
	r.started.Store(1)
	r.workers.Go(func() error { return r.work(ctx) })
	if err := r.workers.Wait(); err != nil {
		return Summary{}, err
	}
	return r.framing.summary, nil
}

func (j *Job) concurrency(ctx context.Context) int {
	if j.Solver == nil {
		return runtime.GOMAXPROCS(0)
	}
	return j.Solver.Concurrency(ctx)
}

// work processes blocks until there are no more.
func (r *run) work(ctx context.Context) (err error) {
	if r.job.Recover != nil {
		defer r.job.Recover(&err)
	}
	b := blocks.Get().(*block)
	defer b.free()
	for {
		more, err := r.source.plan(ctx, b)
		if err != nil || len(b.pieces) == 0 {
			return err
		}
		if more {
			r.addWorker(ctx)
		}
		if err := r.process(ctx, b); err != nil {
			return err
		}
	}
}

// addWorker starts another worker, unless the solver has all that it can keep busy.
func (r *run) addWorker(ctx context.Context) {
	started := r.started.Load()
	if started < int64(r.job.concurrency(ctx)) && r.started.CompareAndSwap(started, started+1) {
		r.workers.Go(func() error { return r.work(ctx) })
	}
}

func (r *run) process(ctx context.Context, b *block) error {
	b.read(r.job)
	b.lex(r.job)
	if err := r.wait(ctx, b.frameTicket); err != nil {
		return err
	}
	solveAndDeliver := func() error { return r.solveAndDeliver(ctx, b) }
	casesBefore := r.framing.summary.Cases
	if err := r.framing.frame(b, solveAndDeliver); err != nil {
		return err
	}
	r.source.learn(b.textSize(), r.framing.summary.Cases-casesBefore)
	b.frameTicket.pass()
	b.releaseText()
	if err := solveAndDeliver(); err != nil {
		return err
	}
	b.deliverTicket.pass()
	return nil
}

func (r *run) solveAndDeliver(ctx context.Context, b *block) error {
	solverErr := b.solve(ctx, r.job)
	// Even an error waits for its turn, so that all earlier answers are delivered first.
	if err := r.wait(ctx, b.deliverTicket); err != nil {
		return err
	}
	if solverErr != nil {
		return r.delivery.explain(solverErr)
	}
	return r.delivery.deliver(b)
}

// A ticket is a block's place in the queue for a step that goes in the order of the text.
type ticket struct {
	previous <-chan struct{} // closed when the block before has finished the step; nil for the first block
	done     chan struct{}
}

// next returns the ticket after this one. The zero ticket comes before the first.
func (t ticket) next() ticket { return ticket{previous: t.done, done: make(chan struct{})} }

// yieldsBeforeSleep take about 20 µs, if there is nothing else to run.
const yieldsBeforeSleep = 300

// wait waits until the block before has finished the step.
func (r *run) wait(ctx context.Context, t ticket) error {
	if t.previous == nil {
		return nil
	}
	// Most waits are shorter than it takes to wake a sleeping thread. A worker that
	// slept would then be late for its next block, and the next worker would sleep too.
	hasOwnCore := r.started.Load() <= r.cores
	for i := 0; hasOwnCore && i < yieldsBeforeSleep; i++ {
		select {
		case <-t.previous:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		default:
			runtime.Gosched()
		}
	}
	select {
	case <-t.previous:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t ticket) pass() { close(t.done) }

// flushInterval lets a handler gather the answers of several blocks.
// A large write costs a third as much for each byte.
const flushInterval = 50 * time.Millisecond

// delivery gives events to the handler. Only the worker whose turn it is may use it.
type delivery struct {
	inputs []Input
	handle Handler

	lastFlush             time.Time
	answers               int // so far
	lastInput, lastNumber int // of the last case that was answered
}

func (d *delivery) deliver(b *block) error {
	for _, e := range b.entries {
		if cases, ok := e.event.(*Cases); ok {
			d.answers += cases.Len()
			d.lastInput = e.input
			d.lastNumber = cases.First + cases.Len() - 1
		}
		if err := d.handle(e.input, e.event); err != nil {
			return err
		}
	}
	// The block after the end of an input may have to wait for a live input.
	last := b.pieces[len(b.pieces)-1]
	if !last.isLast && !d.inputs[last.input].Live && time.Since(d.lastFlush) < flushInterval {
		return nil
	}
	d.lastFlush = time.Now()
	return d.handle(last.input, Flush{})
}

// explain adds to a solver's error where the answers stop.
func (d *delivery) explain(err error) error {
	if d.answers == 0 {
		return fmt.Errorf("no case was answered: %w", err)
	}
	noun := "answers"
	if d.answers == 1 {
		noun = "answer"
	}
	return fmt.Errorf("stopped after %d %s, the last for case %d of %s: %w",
		d.answers, noun, d.lastNumber, d.inputs[d.lastInput].Name, err)
}
