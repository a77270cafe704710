package server

import (
	"context"
	"slices"
	"sync"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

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
	logCases(ctx, request.Cases)
	parts := make([][]byte, len(request.Parts))
	workers := s.service.SolverFor(request.Work)
	err = workers.Each(ctx, len(parts), func(worker *kernel.Solver, i int) (err error) {
		defer s.recoverTo(&err)
		cases := decoded.Get().(*wire.Cases)
		defer decoded.Put(cases)
		if err := cases.Decode(request.Parts[i], request.Limits); err != nil {
			return service.Invalid(err)
		}
		worker.Solve(&cases.Batch, request.GiftsOnly, cases.Solutions)
		parts[i] = cases.Results(request.GiftsOnly)
		limit.From(ctx).Allocated(len(parts[i]))
		s.metrics.solved.Add(int64(cases.Batch.Len()))
		s.metrics.refused.Add(int64(cases.Refused()))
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
