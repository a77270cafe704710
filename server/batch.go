package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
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

type candyService struct {
	candyv1.UnimplementedCandyServiceServer
	s *Server
}

func (c candyService) Solve(
	ctx context.Context, request *candyv1.SolveRequest,
) (*candyv1.SolveResponse, error) {
	return c.s.service.Solve(ctx, request)
}

// countCases counts a call's cases in its log line and in the metrics.
func (s *Server) countCases(ctx context.Context, cases, refused int) {
	logCases(ctx, cases)
	s.metrics.solved.Add(int64(cases - refused))
	s.metrics.refused.Add(int64(refused))
}

// decoded is memory for the cases of one part. A part is decoded during its turn
// at a worker, so the workers also bound this memory.
var decoded = sync.Pool{New: func() any { return new(wire.Cases) }}

func (c candyService) SolveBatch(stream candyv1.CandyService_SolveBatchServer) error {
	return c.s.answerInOrder(stream, routes[candyv1.CandyService_SolveBatch_FullMethodName], c.s.solveBatch)
}

// solveBatch is the answerFunc of SolveBatch. It does not use the generated messages, which are slow.
func (s *Server) solveBatch(ctx context.Context, _ int, message wire.Message) ([]byte, error) {
	buffer := message.Join()
	defer buffer.Free()

	request, err := wire.SplitRequest(buffer.ReadOnlyData())
	if err != nil {
		return nil, service.Invalid(err)
	}
	if request.Packed != nil {
		return s.solvePacked(ctx, request)
	}
	return s.solveMessages(ctx, request)
}

func (s *Server) solvePacked(ctx context.Context, request wire.Request) ([]byte, error) {
	packed := request.Packed
	defer packed.Free()
	batch := packed.Admit(request.Limits)
	workers := s.service.SolverFor(batch.Work())
	if err := workers.Solve(ctx, batch, request.GiftsOnly, packed.Solutions); err != nil {
		return nil, statusOf(err)
	}
	s.countCases(ctx, request.Cases, request.Cases-batch.Len())
	response := packed.Results(request.GiftsOnly)
	limit.From(ctx).Allocated(len(response))
	return response, nil
}

func (s *Server) solveMessages(ctx context.Context, request wire.Request) ([]byte, error) {
	parts := make([][]byte, len(request.Parts))
	workers := s.service.SolverFor(request.Work)
	err := workers.Each(ctx, len(parts), func(worker *kernel.Solver, i int) (err error) {
		defer s.recoverTo(&err)
		cases := decoded.Get().(*wire.Cases)
		defer decoded.Put(cases)
		if err := cases.Decode(request.Parts[i], request.Limits); err != nil {
			return service.Invalid(err)
		}
		worker.Solve(&cases.Batch, request.GiftsOnly, cases.Solutions)
		parts[i] = cases.Results(request.GiftsOnly)
		limit.From(ctx).Allocated(len(parts[i]))
		s.countCases(ctx, cases.Batch.Len()+cases.Refused(), cases.Refused())
		return nil
	})
	if ctx.Err() != nil {
		return nil, statusOf(context.Cause(ctx))
	}
	if len(parts) == 1 {
		return parts[0], err
	}
	return slices.Concat(parts...), err
}

type bulkService struct {
	candyv1.UnimplementedBulkServiceServer
	s *Server
}

func (b bulkService) CheckBatch(stream candyv1.BulkService_CheckBatchServer) error {
	answer := func(ctx context.Context, number int, request wire.Message) ([]byte, error) {
		response, err := b.s.checkContestant(ctx, request)
		if code := status.Code(err); code == codes.InvalidArgument || code == codes.ResourceExhausted {
			return nil, status.Errorf(code, "request %d: %s", number, status.Convert(err).Message())
		}
		return response, err
	}
	return b.s.answerInOrder(stream, routes[candyv1.BulkService_CheckBatch_FullMethodName], answer)
}

func (s *Server) checkContestant(ctx context.Context, message wire.Message) ([]byte, error) {
	request := new(candyv1.CheckBatchRequest)
	if err := s.decode(message, request); err != nil {
		return nil, err
	}
	if size := len(request.GetId()); size > wire.MaxID {
		return nil, service.Invalid(fmt.Errorf("id has %d bytes, more than %d", size, wire.MaxID))
	}
	check, err := s.service.Check(ctx, request.GetCheck())
	if err != nil {
		return nil, err
	}
	return encode(ctx, &candyv1.CheckBatchResponse{Id: request.GetId(), Check: check})
}
