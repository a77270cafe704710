package server

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"

	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/admission"
)

// A batch is one SolveBatch call. One goroutine takes its requests, each is answered
// in a goroutine of its own, and the handler's goroutine sends the responses in order.
type batch struct {
	*Server
	stream grpc.ServerStream
	call   *admission.Call
	evict  func()
	jobs   chan *job
}

// A job is one request and its response. The last job of a stream has no request: its err says why
// no more came, and is io.EOF after a half-close.
type job struct {
	done     chan struct{}
	response []byte
	err      error
}

func (s *Server) solveBatch(c *conn, stream grpc.ServerStream, _ func(grpc.ServerStream) error) error {
	call, err := open(stream.Context(), s.rooms.Streams, c)
	if err != nil {
		return err
	}
	defer call.Close()
	ctx, cancel := context.WithCancelCause(stream.Context())
	defer cancel(nil)
	b := &batch{
		Server: s,
		stream: stream,
		call:   call,
		evict:  func() { cancel(errIdleStream) },
		jobs:   make(chan *job, s.rooms.Depth+1),
	}

	receiveErr := make(chan error, 1)
	s.running.Go(func() { receiveErr <- b.takeRequests(ctx) })
	err = b.sendResponses(ctx)
	if stream.Context().Err() != nil {
		// If a receive failed, gRPC has already sent that error to the caller. The log should show it too.
		cause := <-receiveErr
		if cause != nil {
			return cause
		}
	}
	return err
}

func (b *batch) takeRequests(ctx context.Context) error {
	var answering sync.WaitGroup
	defer answering.Wait()
	for b.call.Reserve(ctx, b.rooms.Requests, b.rooms.Depth, b.evict) == nil {
		j := &job{done: make(chan struct{})}
		var request wire.Message
		request, j.err = b.receive(ctx)
		if j.err != nil {
			close(j.done)
			b.jobs <- j
			if errors.Is(j.err, io.EOF) {
				break
			}
			return j.err
		}
		b.call.Received()
		b.jobs <- j
		answering.Go(func() {
			j.response, j.err = b.answer(ctx, b.call.Caller, request)
			close(j.done)
		})
	}
	return nil
}

// receive returns the next request, if the server still takes requests from this caller.
func (b *batch) receive(ctx context.Context) (wire.Message, error) {
	var request wire.Message
	if err := b.stream.RecvMsg(&request); err != nil {
		return request, err
	}
	// The token may have been withdrawn since the stream was opened.
	_, err := b.checkToken(ctx)
	if b.stopping.Err() != nil {
		err = errStopping
	}
	if err != nil {
		request.Data.Free()
	}
	return request, err
}

func (b *batch) sendResponses(ctx context.Context) error {
	for {
		var j *job
		select {
		case j = <-b.jobs:
		case <-ctx.Done():
			return statusOf(context.Cause(ctx))
		case <-b.stopping.Done():
			if len(b.jobs) == 0 {
				return errStopping
			}
			j = <-b.jobs
		}
		<-j.done
		if errors.Is(j.err, io.EOF) {
			return nil
		}
		if j.err != nil {
			return j.err
		}
		if err := b.stream.SendMsg(respond(b.stream.Context(), b.call, j.response)); err != nil {
			return err
		}
	}
}
