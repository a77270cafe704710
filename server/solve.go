package server

import (
	"context"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/wire"
)

// candyService has only Solve. SolveBatch is solveBatch, which does not use the generated messages.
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
