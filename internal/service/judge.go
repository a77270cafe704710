package service

import (
	"context"
	"strconv"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/wire"
)

// maxTraceCounts is the most counts that the rounds of a TraceResponse hold.
const maxTraceCounts = 250_000

// NewFile starts a text that comes in parts.
func (s *Service) NewFile(dialect judgefile.Dialect) *judge.File { return s.judge(dialect).NewFile() }

// SolvePart answers the cases that the next part of a text completes.
func (s *Service) SolvePart(
	ctx context.Context, file *judge.File, part []byte, isLast bool,
) (judge.Answers, error) {
	answers, err := file.Solve(ctx, part, isLast)
	if err != nil {
		return judge.Answers{}, s.StatusOf(err)
	}
	s.OnCases(ctx, answers.Cases, answers.Refused)
	return answers, nil
}

// SolveText answers a whole judge file.
func (s *Service) SolveText(
	ctx context.Context, request *candyv1.SolveTextRequest,
) (*candyv1.SolveTextResponse, error) {
	dialect, err := wire.DialectOf(request.GetFormat(), request.GetLimits())
	if err != nil {
		return nil, Invalid(err)
	}
	answers, err := s.SolvePart(ctx, s.NewFile(dialect), []byte(request.GetInput()), true)
	switch {
	case err != nil:
		return nil, err
	case answers.Fatal != nil:
		return nil, Malformed(answers.Fatal)
	case len(answers.Output) > wire.MaxMessage:
		return nil, ErrLargeResponse
	}
	return &candyv1.SolveTextResponse{Output: string(answers.Output), Faults: FaultMessages(answers.Faults)}, nil
}

// GenerateSuite returns the tests of candy gen --suite.
func (s *Service) GenerateSuite(
	ctx context.Context, request *candyv1.GenerateSuiteRequest,
) (*candyv1.GenerateSuiteResponse, error) {
	dialect, err := wire.DialectOf(request.GetFormat(), request.GetLimits())
	if err != nil {
		return nil, Invalid(err)
	}
	seed := uint64(generate.DefaultSeed)
	if request.Seed != nil {
		seed = request.GetSeed()
	}
	var files []generate.File
	err = s.Workers.Each(ctx, 1, func(*kernel.Solver, int) error {
		files = generate.Files(dialect, seed)
		return nil
	})
	if err != nil {
		return nil, s.StatusOf(err)
	}
	response := new(candyv1.GenerateSuiteResponse)
	for i, file := range files {
		test := &candyv1.Test{Name: strconv.Itoa(i + 1), Input: string(file.Input), Answer: string(file.Answer)}
		response.Tests = append(response.Tests, test)
	}
	return response, nil
}

// Trace returns one game, round by round.
func (s *Service) Trace(
	ctx context.Context, request *candyv1.TraceRequest,
) (*candyv1.TraceResponse, error) {
	circle, solution, err := s.solveCase(ctx, request.GetCandies(), request.GetLimits())
	if err != nil {
		return nil, err
	}
	response := &candyv1.TraceResponse{Solution: solution}
	for round := range candy.Rounds(ctx, circle) {
		if (round.Number+1)*len(circle) > maxTraceCounts {
			response.Truncated = true
			break
		}
		state := &candyv1.Round{Candies: make([]int32, len(circle)), Gifts: new(int32(round.Gifts))}
		for child, count := range round.Held {
			state.Candies[child] = int32(count)
		}
		response.Rounds = append(response.Rounds, state)
	}
	return response, s.StatusOf(context.Cause(ctx))
}
