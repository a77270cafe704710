package server

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"github.com/candyring/candyring/internal/wire"
)

// A job is one request of a stream, and its response. The last job has no request: its err says why
// no more came, and is io.EOF after a half-close.
type job struct {
	done     chan struct{}
	response []byte
	err      error
}

// An answerFunc turns an encoded request into its encoded response, and frees the request.
// A stream's requests are numbered from 1.
type answerFunc func(ctx context.Context, number int, request wire.Message) ([]byte, error)

// answerInOrder serves a stream that has one response for each request. One goroutine takes the
// requests, each is answered in a goroutine of its own, and this goroutine sends the responses in order.
func (s *Server) answerInOrder(stream grpc.ServerStream, r route, answer answerFunc) error {
	jobs := make(chan *job, s.limits.Depth-1)
	s.running.Go(func() { s.takeRequests(stream, r, answer, jobs) })
	for j := range jobs {
		<-j.done
		if errors.Is(j.err, io.EOF) {
			return nil
		}
		if j.err != nil {
			return j.err
		}
		if err := stream.SendMsg(j.response); err != nil {
			return err
		}
	}
	return statusOf(context.Cause(stream.Context()))
}

// takeRequests receives a request only when the one before has its turn. So a
// stream has one request in the queue at most, and the streams share the workers evenly.
func (s *Server) takeRequests(stream grpc.ServerStream, r route, answer answerFunc, jobs chan<- *job) {
	defer close(jobs)
	ctx := stream.Context()
	for number := 1; ; number++ {
		j := &job{done: make(chan struct{})}
		select {
		case jobs <- j:
		case <-ctx.Done():
			return
		}
		var endTurn func()
		request, err := s.receiveRequest(stream)
		if err == nil {
			endTurn, err = s.takeTurn(ctx, r, request.Data.Len())
		}
		if err != nil {
			j.err = err
			close(j.done)
			return
		}
		s.running.Go(func() {
			defer close(j.done)
			defer endTurn()
			defer s.recoverTo(&j.err)
			j.response, j.err = answer(ctx, number, request)
		})
	}
}

func (s *Server) receiveRequest(stream grpc.ServerStream) (request wire.Message, err error) {
	if err := stream.RecvMsg(&request); err != nil {
		return request, err
	}
	_, err = s.checkToken(stream.Context()) // It may have been withdrawn since the stream was opened.
	return request, err
}
