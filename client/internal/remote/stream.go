package remote

import (
	"context"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc/mem"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/wire"
)

// A Stream is served by a succession of short gRPC streams, called legs. The
// balancer gives each new leg to the next replica, so one batch spreads over all
// of them, a replica that joins gets work, and an idle caller holds no slot.
const (
	legRequests = 8
	legLife     = time.Second
	minLegs     = 2 // that may be under way, however few addresses were given
)

// Options apply to every batch of a Stream.
type Options struct {
	Limits    candy.Limits
	GiftsOnly bool
}

// A Stream solves batches in order, and returns each with the note of type T
// that was sent with it. One goroutine may send while another receives.
type Stream[T any] struct {
	options Options
	tickets chan ticket[T] // its size bounds the memory
	unsent  chan *request

	ctx     context.Context //nolint:containedctx // A stream carries its context.
	cancel  context.CancelCauseFunc
	running sync.WaitGroup
}

type ticket[T any] struct {
	*request
	note T
}

type request struct {
	body  mem.Buffer
	cases int

	done      chan struct{}
	solutions []candy.Solution
	err       error
}

// NewStream opens a stream that lasts until ctx ends or Close is called.
func NewStream[T any](ctx context.Context, conn *Conn, options Options) *Stream[T] {
	window := legRequests * max(minLegs, conn.replicas)
	s := &Stream[T]{options: options, tickets: make(chan ticket[T], window), unsent: make(chan *request, window+2)}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	unhook := context.AfterFunc(conn.closed, func() { s.cancel(nil) })
	context.AfterFunc(s.ctx, func() { unhook() })
	s.running.Go(func() { s.dispatch(conn) })
	return s
}

// Send queues a batch, which may be empty and must not have grown past wire.Full.
// It waits while too many are unreceived. The batch is free for reuse when it returns.
func (s *Stream[T]) Send(batch *candy.Batch, note T) error {
	if err := s.Err(); err != nil {
		return err
	}
	r := &request{cases: batch.Len(), done: make(chan struct{})}
	select {
	case s.tickets <- ticket[T]{r, note}:
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	if r.cases == 0 {
		close(r.done)
		return nil
	}
	body := wire.Buffers.Get(wire.RequestSize(batch))
	*body = wire.AppendRequest((*body)[:0], batch, s.options.Limits, s.options.GiftsOnly)
	r.body = mem.NewBuffer(body, wire.Buffers)
	s.unsent <- r
	return nil
}

// Err is why the stream has ended early, or nil.
func (s *Stream[T]) Err() error { return context.Cause(s.ctx) }

// CloseSend says that no more batches will come.
func (s *Stream[T]) CloseSend() {
	close(s.tickets)
	close(s.unsent)
}

// Recv returns the next batch's note and solutions, or io.EOF after the last.
// Any other error ends the stream, and Send returns it too.
func (s *Stream[T]) Recv() (note T, solutions []candy.Solution, err error) {
	select {
	case t, ok := <-s.tickets:
		if !ok {
			return note, nil, io.EOF
		}
		select {
		case <-t.done:
			if t.err != nil {
				s.cancel(t.err)
			}
			return t.note, t.solutions, t.err
		case <-s.ctx.Done():
		}
	case <-s.ctx.Done():
	}
	return note, nil, context.Cause(s.ctx)
}

// Close abandons what is unanswered, and waits for the stream's goroutines.
func (s *Stream[T]) Close() {
	s.cancel(nil)
	s.running.Wait()
}

// dispatch deals the requests out to legs.
func (s *Stream[T]) dispatch(conn *Conn) {
	var current *leg
	var expired <-chan time.Time
	for taken := 0; ; {
		select {
		case r, ok := <-s.unsent:
			if !ok {
				current.finish()
				return
			}
			if current == nil {
				l := newLeg(conn)
				s.running.Go(func() { l.run(s.ctx) })
				current, taken, expired = l, 0, time.After(legLife)
			}
			current.incoming <- r
			if taken++; taken < legRequests {
				continue
			}
		case <-expired:
		case <-s.ctx.Done():
			return
		}
		current.finish()
		current, expired = nil, nil
	}
}
