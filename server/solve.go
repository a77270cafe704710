package server

import (
	"context"
	"slices"
	"sync"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/kernel"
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
	_, solution, err := c.s.solveCase(ctx, request.GetCandies(), request.GetLimits())
	if err != nil {
		return nil, err
	}
	return &candyv1.SolveResponse{Solution: solution}, nil
}

// solveCase admits one case, and returns its circle and its solution.
func (s *Server) solveCase(
	ctx context.Context, counts []int32, chosen candyv1.Limits,
) ([]uint16, *candyv1.Solution, error) {
	limits, err := wire.LimitsOf(chosen)
	if err != nil {
		return nil, nil, invalid(err)
	}
	circle, fault := candy.Admit(nil, counts, limits)
	if fault != nil {
		s.countCases(ctx, 1, 1)
		return nil, nil, refusal(fault)
	}
	solution, err := s.solverFor(candy.Work(len(circle))).SolveOne(ctx, circle)
	if err != nil {
		return nil, nil, statusOf(err)
	}
	s.countCases(ctx, 1, 0)
	message := &candyv1.Solution{Gifts: &solution.Gifts, Rounds: &solution.Rounds, FinalCandies: &solution.Final}
	return circle, message, nil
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
		return nil, invalid(err)
	}
	logCases(ctx, request.Cases)
	parts := make([][]byte, len(request.Parts))
	err = s.solverFor(request.Work).Each(ctx, len(parts), func(worker *kernel.Solver, i int) (err error) {
		defer s.recoverTo(&err)
		cases := decoded.Get().(*wire.Cases)
		defer decoded.Put(cases)
		if err := cases.Decode(request.Parts[i], request.Limits); err != nil {
			return invalid(err)
		}
		worker.Solve(&cases.Batch, request.GiftsOnly, cases.Solutions)
		parts[i] = cases.Results(request.GiftsOnly)
		limit.From(ctx).Made(len(parts[i]))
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
