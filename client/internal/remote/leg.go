package remote

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/wire"
)

// A leg gets a few requests answered on one SolveBatch call.
// If that call breaks, the leg makes another, and resends the unanswered requests.
type leg struct {
	conn       *Conn
	incoming   chan *request // closed when no more requests will come
	unanswered chan *request // taken from incoming, in order
}

func newLeg(conn *Conn) *leg {
	return &leg{
		conn:       conn,
		incoming:   make(chan *request, legRequests),
		unanswered: make(chan *request, legRequests),
	}
}

func (l *leg) run(ctx context.Context) {
	for l.take(ctx) != nil {
		err := l.conn.retry(ctx, func(ctx context.Context, onAnswer func()) error {
			err := l.call(ctx, onAnswer)
			if len(l.unanswered) == 0 {
				return nil // Nothing was lost. If another request comes, it starts a new call.
			}
			return err
		})
		if err != nil {
			l.fail(err)
			return
		}
	}
}

// take waits for the next request, and moves it to unanswered. It returns nil if none will come.
func (l *leg) take(ctx context.Context) *request {
	select {
	case r, ok := <-l.incoming:
		if ok {
			l.unanswered <- r
		}
		return r
	case <-ctx.Done():
		return nil
	}
}

// fail gives the error to all the leg's requests, also to those that are still to come.
func (l *leg) fail(err error) {
	close(l.unanswered)
	for _, requests := range []chan *request{l.unanswered, l.incoming} {
		for r := range requests {
			r.err = err
			close(r.done)
		}
	}
}

// call makes one SolveBatch call, and returns why it ended.
func (l *leg) call(ctx context.Context, onAnswer func()) error {
	ctx, cancel := context.WithCancel(ctx)
	var sending sync.WaitGroup
	defer sending.Wait()
	defer cancel()
	desc := &candyv1.CandyService_ServiceDesc.Streams[0]
	stream, err := l.conn.grpc.NewStream(ctx, desc, candyv1.CandyService_SolveBatch_FullMethodName)
	if err != nil {
		return err
	}
	l.conn.reached.Store(true)

	backlog := make([]*request, len(l.unanswered))
	for i := range backlog {
		backlog[i] = <-l.unanswered
		l.unanswered <- backlog[i]
	}
	sent := make(chan struct{}, legRequests)
	sending.Go(func() { l.send(ctx, stream, backlog, sent) })
	return l.receive(stream, sent, onAnswer)
}

// send sends the backlog and then each new request. It stops at an error, which receive reports.
func (l *leg) send(ctx context.Context, stream grpc.ClientStream, backlog []*request, sent chan<- struct{}) {
	for {
		var r *request
		if len(backlog) > 0 {
			r = backlog[0]
			backlog = backlog[1:]
		} else {
			r = l.take(ctx)
		}
		if r == nil {
			_ = stream.CloseSend()
			return
		}
		r.body.Ref() // gRPC frees the body, but it may be needed for a resend.
		sent <- struct{}{}
		if err := stream.SendMsg(&wire.Message{Data: mem.BufferSlice{r.body}}); err != nil {
			return
		}
	}
}

func (l *leg) receive(stream grpc.ClientStream, sent <-chan struct{}, onAnswer func()) error {
	for {
		var response wire.Message
		err := stream.RecvMsg(&response)
		switch {
		case errors.Is(err, io.EOF):
			return status.Error(codes.Unavailable, "the server ended the stream early")
		case err != nil:
			return err
		case len(sent) == 0:
			return badResponse(errors.New("it answers no request"))
		}
		<-sent
		r := <-l.unanswered
		r.body.Free()
		r.response = response
		onAnswer()
		close(r.done)
	}
}
