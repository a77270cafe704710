// Package service is what the unary calls of candy.v1 do, apart from how they arrive.
//
// A [Service] takes a request, and returns a response or an error. It knows nothing of connections, tokens or
// memory: package server admits a call first, whether that came by gRPC or by HTTP. A local client of the
// SDK calls it directly. Every error but that of a context has a status.
package service

import (
	"context"

	"golang.org/x/sync/semaphore"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
)

// smallWork is the largest candy.Work that goes to the Express pool: about 250 of the contest's cases.
const smallWork = 16_000

// A Service implements candyv1.JudgeServiceServer. A server replaces its functions before the first call.
type Service struct {
	candyv1.UnimplementedJudgeServiceServer

	// Express solves the small batches, so that they never wait behind the large ones at the Workers.
	// The Recover of the Workers also guards the goroutines that read a text.
	Workers, Express *engine.Local
	// StatusOf gives a status to the cause of a context's end, and returns nil for nil.
	StatusOf func(error) error
	// OnCases is told of the cases that a call has read, and how many of them their limits refused.
	OnCases func(ctx context.Context, cases, refused int)
	// Diagnoses bounds the searches for mistakes that run at once.
	Diagnoses *semaphore.Weighted
}

// New returns a service that solves with so many workers.
func New(workers int) *Service {
	return &Service{
		Workers:   engine.NewLocal(workers),
		Express:   engine.NewLocal(workers),
		StatusOf:  func(err error) error { return err },
		OnCases:   func(context.Context, int, int) {},
		Diagnoses: semaphore.NewWeighted(int64(workers)),
	}
}

// SolverFor returns the pool for some candy.Work.
func (s *Service) SolverFor(work int) *engine.Local {
	if work <= smallWork {
		return s.Express
	}
	return s.Workers
}

func (s *Service) judge(dialect judgefile.Dialect) judge.Judge {
	return judge.Judge{Dialect: dialect, Solver: pools{s.Workers, s}, Recover: s.Workers.Recover}
}

// pools is the engine.Solver that gives each batch to the pool for its size.
type pools struct {
	*engine.Local
	service *Service
}

func (p pools) Solve(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	return p.service.SolverFor(batch.Work()).Solve(ctx, batch, giftsOnly, solutions)
}

// Solve answers one case.
func (s *Service) Solve(ctx context.Context, request *candyv1.SolveRequest) (*candyv1.SolveResponse, error) {
	_, solution, err := s.solveCase(ctx, request.GetCandies(), request.GetLimits())
	if err != nil {
		return nil, err
	}
	return &candyv1.SolveResponse{Solution: solution}, nil
}

// solveCase admits one case, and returns its circle and its solution.
func (s *Service) solveCase(
	ctx context.Context, counts []int32, chosen candyv1.Limits,
) ([]uint16, *candyv1.Solution, error) {
	limits, err := wire.LimitsOf(chosen)
	if err != nil {
		return nil, nil, Invalid(err)
	}
	circle, fault := candy.Admit(nil, counts, limits)
	if fault != nil {
		s.OnCases(ctx, 1, 1)
		return nil, nil, Refusal(fault)
	}
	solution, err := s.SolverFor(candy.Work(len(circle))).SolveOne(ctx, circle)
	if err != nil {
		return nil, nil, s.StatusOf(err)
	}
	s.OnCases(ctx, 1, 0)
	message := &candyv1.Solution{Gifts: &solution.Gifts, Rounds: &solution.Rounds, FinalCandies: &solution.Final}
	return circle, message, nil
}
