package remote

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/mem"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/wire"
)

// A Solver sends its requests on a series of short gRPC streams, called legs. The balancer gives
// each new leg to the next replica. So the work spreads over all the replicas, a replica that
// joins gets work, and an idle caller does not keep one of a server's streams.
const (
	legRequests = 8
	legLifetime = time.Second
	// minLegs is how many legs a caller keeps busy if it has only one address.
	minLegs = 2
	// closeTimeout is how long Close waits for a server to end the last leg.
	closeTimeout = time.Second / 2
)

// A request ends when it has this much candy.Work, or this many cases.
const (
	RequestWork  = wire.PartWork
	RequestCases = wire.MaxCases
)

// A Solver is the engine.Solver that calls servers.
type Solver struct {
	conn   *Conn
	limits candy.Limits
	unsent chan *request

	inFlight  *semaphore.Weighted
	closing   chan struct{}
	closeOnce sync.Once
	abandoned atomic.Bool // a caller stopped waiting for its response

	ctx     context.Context //nolint:containedctx // It is the lifetime of the legs, which calls share.
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// A request is an encoded batch, and its response when done is closed.
type request struct {
	body mem.Buffer

	done     chan struct{}
	response wire.Message
	err      error
}

// NewSolver returns a solver for circles within some limits. Its calls to the servers
// carry ctx's deadline and metadata. It works until ctx ends, and the caller must Close it.
func (c *Conn) NewSolver(ctx context.Context, limits candy.Limits) *Solver {
	s := &Solver{conn: c, limits: limits, unsent: make(chan *request), closing: make(chan struct{})}
	s.inFlight = semaphore.NewWeighted(int64(s.Concurrency()))
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.running.Go(s.dispatch)
	return s
}

// Concurrency implements engine.Solver.
func (s *Solver) Concurrency() int { return legRequests * max(minLegs, s.conn.replicas) }

// Solve implements engine.Solver. A large batch becomes several requests.
func (s *Solver) Solve(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	parts := batch.Split(RequestWork, RequestCases)
	if len(parts) == 1 {
		return s.solvePart(ctx, batch, giftsOnly, solutions)
	}
	requests, ctx := errgroup.WithContext(ctx)
	for _, part := range parts {
		requests.Go(func() error {
			return s.solvePart(ctx, &part.Batch, giftsOnly, solutions[part.From:part.To])
		})
	}
	return requests.Wait()
}

func (s *Solver) solvePart(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	// A caller has a bounded number of requests in flight, however many parts its batches have.
	if err := s.inFlight.Acquire(ctx, 1); err != nil {
		return context.Cause(ctx)
	}
	defer s.inFlight.Release(1)
	body := wire.Buffers.Get(wire.RequestSize(batch))
	*body = wire.AppendRequest((*body)[:0], batch, s.limits, giftsOnly)
	response, err := s.exchange(ctx, mem.NewBuffer(body, wire.Buffers))
	if err != nil {
		return err
	}
	defer response.Free()
	if err := wire.DecodeResponse(response.ReadOnlyData(), solutions); err != nil {
		return badResponse(err)
	}
	return nil
}

// exchange hands a request to a leg, and waits for the response.
func (s *Solver) exchange(ctx context.Context, body mem.Buffer) (mem.Buffer, error) {
	r := &request{body: body, done: make(chan struct{})}
	unsent := s.unsent
	for {
		select {
		case unsent <- r:
			unsent = nil // The request is sent only once.
		case <-r.done:
			return r.response.Join(), r.err
		case <-ctx.Done():
			s.abandoned.Store(true)
			return nil, context.Cause(ctx)
		case <-s.ctx.Done():
			return nil, context.Cause(s.ctx)
		}
	}
}

// Close ends the solver after the last call of Solve has returned, and waits for its goroutines.
// If every request was answered, it lets the last leg end normally, so that the server logs OK.
func (s *Solver) Close() {
	defer s.cancel()
	s.closeOnce.Do(func() { close(s.closing) })
	if s.abandoned.Load() {
		s.cancel()
	}
	timeout := time.AfterFunc(closeTimeout, s.cancel)
	defer timeout.Stop()
	s.running.Wait()
}

// dispatch starts a leg whenever there is a request and no leg to take it.
func (s *Solver) dispatch() {
	for {
		select {
		case first := <-s.unsent:
			l := newLeg(s.conn)
			s.running.Go(func() { l.run(s.ctx) })
			s.fill(l, first)
		case <-s.closing:
			return
		case <-s.ctx.Done():
			return
		}
	}
}

// fill gives requests to a leg, until the leg has legRequests of them, or is legLifetime old.
func (s *Solver) fill(l *leg, first *request) {
	defer close(l.incoming)
	expired := time.After(legLifetime)
	l.incoming <- first
	for range legRequests - 1 {
		select {
		case r := <-s.unsent:
			l.incoming <- r
		case <-s.closing:
			return
		case <-expired:
			return
		case <-s.ctx.Done():
			return
		}
	}
}
