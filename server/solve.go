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
	limits, err := wire.LimitsOf(request.GetLimits())
	if err != nil {
		return nil, invalid(err)
	}
	logCases(ctx, 1)
	circle, fault := candy.Admit(nil, request.GetCandies(), limits)
	if fault != nil {
		c.s.metrics.refused.Add(1)
		return nil, refusal(fault)
	}
	solution, err := c.s.solverFor(candy.Work(len(circle))).SolveOne(ctx, circle)
	if err != nil {
		return nil, statusOf(err)
	}
	c.s.metrics.solved.Add(1)
	return &candyv1.SolveResponse{Solution: solutionMessage(solution)}, nil
}

func solutionMessage(s candy.Solution) *candyv1.Solution {
	return &candyv1.Solution{Gifts: &s.Gifts, Rounds: &s.Rounds, FinalCandies: &s.Final}
}
