package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
)

// gatherTime is how long a case waits for more cases to share its request.
const gatherTime = 2 * time.Millisecond

// StreamOptions apply to every case of a Stream.
type StreamOptions struct {
	Limits Limits
	// GiftsOnly leaves Rounds and FinalCandies 0, and is the fastest way.
	GiftsOnly bool
}

// A Stream answers any number of cases, each exactly once and in order, in
// bounded memory. It gathers cases into requests by itself. Call Send and
// CloseSend from one goroutine and Recv from another: Send waits while too many
// results are unreceived.
type Stream struct {
	solver    engine.Solver
	limits    candy.Limits
	giftsOnly bool

	// The groups form a queue. The solver's concurrency bounds its length, and so the memory.
	queued   atomic.Int64
	dequeued chan struct{} // has a value after the queue has become shorter

	ctx     context.Context //nolint:containedctx // A stream carries its context.
	cancel  context.CancelCauseFunc
	solving sync.WaitGroup

	// The sender's side.
	mu        sync.Mutex
	gathering *group        // nil until a case is sent
	last      chan<- *group // takes the next group of the queue
	circle    []uint16
	timer     *time.Timer
	sendErr   error

	// The receiver's side.
	receiving group
	recvErr   error
}

// A group is the cases that share one request.
type group struct {
	refusals  []error      // one for each case: nil, or why the limits refuse it
	batch     *candy.Batch // the admitted cases
	work      int
	solutions []candy.Solution
	err       error
	solved    chan struct{}
	next      chan *group // gets the group after this one, or is closed
}

var batches = sync.Pool{New: func() any { return new(candy.Batch) }}

var errSendClosed = errors.New("client: Send after CloseSend")

// Stream opens a stream, which lasts until ctx ends. The caller must Close it.
func (c *Client) Stream(ctx context.Context, options StreamOptions) *Stream {
	limits, err := options.Limits.rules()
	s := &Stream{limits: limits, giftsOnly: options.GiftsOnly, sendErr: err, recvErr: err}
	s.ctx, s.cancel = c.untilClosed(ctx)
	s.solver = c.solver(limits)
	s.dequeued = make(chan struct{}, 1)
	s.receiving.next = make(chan *group, 1)
	s.last = s.receiving.next
	return s
}

// Send adds a case, and does not keep counts. A case that the limits refuse
// fails in its Result, not here. An error means that the stream has ended.
func (s *Stream) Send(counts []int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendErr = cmp.Or(s.sendErr, context.Cause(s.ctx))
	if s.sendErr != nil {
		return s.sendErr
	}
	if s.gathering == nil {
		s.startGroup()
	}
	g := s.gathering
	circle, fault := candy.Admit(s.circle, counts, s.limits)
	s.circle = circle
	if fault != nil {
		g.refusals = append(g.refusals, caseError(fault))
	} else {
		g.refusals = append(g.refusals, nil)
		g.batch.Add(circle)
		g.work += candy.Work(len(circle))
	}
	if g.work >= remote.RequestWork || len(g.refusals) == remote.RequestCases {
		s.flush()
	}
	return s.sendErr
}

func (s *Stream) startGroup() {
	s.gathering = &group{
		batch:  batches.Get().(*candy.Batch),
		solved: make(chan struct{}),
		next:   make(chan *group, 1),
	}
	s.timer = time.AfterFunc(gatherTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.flush()
	})
}

// flush queues the gathered cases, and starts to solve them. The caller holds s.mu.
func (s *Stream) flush() {
	g := s.gathering
	if g == nil {
		return
	}
	s.gathering = nil
	s.timer.Stop()
	for s.ctx.Err() == nil && s.queued.Load() >= int64(s.solver.Concurrency(s.ctx)) {
		select {
		case <-s.dequeued:
		case <-s.ctx.Done():
		}
	}
	if s.sendErr = context.Cause(s.ctx); s.sendErr != nil {
		return
	}
	s.queued.Add(1)
	s.last <- g
	s.last = g.next
	s.solving.Go(func() { s.solve(g) })
}

func (s *Stream) solve(g *group) {
	defer close(g.solved)
	g.solutions = make([]candy.Solution, g.batch.Len())
	g.err = s.solver.Solve(s.ctx, g.batch, s.giftsOnly, g.solutions)
	g.batch.Reset()
	batches.Put(g.batch)
}

// CloseSend says that no more cases will come.
func (s *Stream) CloseSend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush()
	// After a failure the queue stays open, so that Recv cannot return io.EOF.
	if s.sendErr == nil {
		close(s.last)
		s.sendErr = errSendClosed
	}
}

// Recv waits for the next case's result. It returns io.EOF after CloseSend and
// the last result. Any other error means that the stream has ended early.
func (s *Stream) Recv() (Result, error) {
	g := &s.receiving
	if len(g.refusals) == 0 && s.recvErr == nil {
		s.recvErr = s.receiveGroup()
	}
	if s.recvErr != nil {
		return Result{}, s.recvErr
	}
	result := Result{Err: g.refusals[0]}
	g.refusals = g.refusals[1:]
	if result.Err == nil {
		result.Solution = solution(g.solutions[0])
		g.solutions = g.solutions[1:]
	}
	return result, nil
}

// receiveGroup waits until the next group is solved. If it failed, the stream ends for Send too.
func (s *Stream) receiveGroup() error {
	var g *group
	select {
	case g = <-s.receiving.next:
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	if g == nil {
		return io.EOF
	}
	s.queued.Add(-1)
	select {
	case s.dequeued <- struct{}{}:
	default:
	}
	select {
	case <-g.solved:
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	if g.err != nil {
		s.cancel(g.err)
	}
	s.receiving = *g
	return g.err
}

// Close abandons what is unanswered and frees the stream. It may be called at
// any time, from any goroutine; a waiting Send or Recv then returns an error.
func (s *Stream) Close() {
	s.cancel(nil)
	// After cancel, flush starts no goroutine. The lock waits for a flush that is already running.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.solving.Wait()
}
