package server

import (
	"context"
	"math"
	"strconv"
	"strings"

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

type judgeService struct {
	candyv1.UnimplementedJudgeServiceServer
	s *Server
}

// apiWords rewords the hints in a fault, which name flags of the command line.
var apiWords = func() *strings.Replacer {
	pairs := []string{judgefile.ExtendedName, wire.ExtendedName}
	for _, format := range judgefile.Formats {
		pairs = append(pairs, format.Flag(), wire.FormatName(format))
	}
	return strings.NewReplacer(pairs...)
}()

func (s *Server) judge(dialect judgefile.Dialect) judge.Judge {
	return judge.Judge{Dialect: dialect, Solver: pools{s}, Recover: s.recoverTo}
}

// solvePart waits for a turn, and solves the next part of a file.
func (s *Server) solvePart(
	ctx context.Context, file *judge.File, part [][]byte, isLast bool,
) (judge.Answers, error) {
	size := 0
	for _, piece := range part {
		size += len(piece)
	}
	endTurn, err := s.takeTurn(ctx, route{}, size)
	if err != nil {
		return judge.Answers{}, err
	}
	defer endTurn()
	return s.solveText(ctx, file, part, isLast)
}

func (s *Server) solveText(
	ctx context.Context, file *judge.File, part [][]byte, isLast bool,
) (judge.Answers, error) {
	answers, err := file.Solve(ctx, part, isLast)
	if err != nil {
		return judge.Answers{}, statusOf(err)
	}
	s.countCases(ctx, answers.Cases, answers.Refused)
	return answers, nil
}

func (j judgeService) SolveText(
	ctx context.Context, request *candyv1.SolveTextRequest,
) (*candyv1.SolveTextResponse, error) {
	dialect, err := wire.DialectOf(request.GetFormat(), request.GetLimits())
	if err != nil {
		return nil, invalid(err)
	}
	whole := [][]byte{[]byte(request.GetInput())}
	answers, err := j.s.solveText(ctx, j.s.judge(dialect).NewFile(), whole, true)
	switch {
	case err != nil:
		return nil, err
	case answers.Fatal != nil:
		return nil, malformed(answers.Fatal)
	case len(answers.Output) > wire.MaxMessage:
		return nil, errLargeResponse
	}
	return &candyv1.SolveTextResponse{Output: string(answers.Output), Faults: faultMessages(answers.Faults)}, nil
}

func faultMessages(faults []*judgefile.Error) (messages []*candyv1.Fault) {
	for _, fault := range faults {
		messages = append(messages, &candyv1.Fault{
			Line:    int32(min(fault.Line, math.MaxInt32)),
			Column:  int32(fault.Column),
			Message: apiWords.Replace(fault.Text),
		})
	}
	return messages
}

func (j judgeService) GenerateSuite(
	ctx context.Context, request *candyv1.GenerateSuiteRequest,
) (*candyv1.GenerateSuiteResponse, error) {
	dialect, err := wire.DialectOf(request.GetFormat(), request.GetLimits())
	if err != nil {
		return nil, invalid(err)
	}
	seed := uint64(generate.DefaultSeed)
	if request.Seed != nil {
		seed = request.GetSeed()
	}
	var files []generate.File
	err = j.s.workers.Each(ctx, 1, func(*kernel.Solver, int) error {
		files = generate.Files(dialect, seed)
		return nil
	})
	if err != nil {
		return nil, statusOf(err)
	}
	response := new(candyv1.GenerateSuiteResponse)
	for i, file := range files {
		test := &candyv1.Test{Name: strconv.Itoa(i + 1), Input: string(file.Input), Answer: string(file.Answer)}
		response.Tests = append(response.Tests, test)
	}
	return response, nil
}

func (j judgeService) Trace(
	ctx context.Context, request *candyv1.TraceRequest,
) (*candyv1.TraceResponse, error) {
	circle, solution, err := j.s.solveCase(ctx, request.GetCandies(), request.GetLimits())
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
	return response, statusOf(context.Cause(ctx))
}
