package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
	"github.com/candyring/candyring/internal/wire"
)

var verdicts = map[check.Verdict]candyv1.Verdict{
	check.Accepted:    candyv1.Verdict_VERDICT_ACCEPTED,
	check.WrongAnswer: candyv1.Verdict_VERDICT_WRONG_ANSWER,
	check.Invalid:     candyv1.Verdict_VERDICT_INVALID_INPUT,
}

// Check judges one contestant's outputs, and names the likely mistakes.
func (s *Service) Check(ctx context.Context, request *candyv1.CheckRequest) (*candyv1.CheckResponse, error) {
	dialect, err := wire.DialectOf(request.GetFormat(), request.GetLimits())
	if err != nil {
		return nil, Invalid(err)
	}
	language := mistake.WithoutRegion(cmp.Or(request.GetLanguage(), mistake.Languages[0]))
	if !slices.Contains(mistake.Languages, language) {
		known := strings.Join(mistake.Languages, " or ")
		return nil, Invalid(fmt.Errorf("unknown language %s; use %s", escape.Quote(request.GetLanguage()), known))
	}
	attempts, err := attemptsOf(request)
	if err != nil {
		return nil, Invalid(err)
	}
	judgements, err := s.judge(dialect).Check(ctx, attempts, wire.MaxMessage)
	if errors.Is(err, judge.ErrLongDetails) {
		return nil, ErrLargeResponse
	}
	if err != nil {
		return nil, s.StatusOf(err)
	}
	s.OnCases(ctx, judgements.Cases, judgements.Refused)
	cause := s.diagnose(ctx, dialect, judgements.Evidence)
	return checkResponse(request, judgements, cause, language), s.StatusOf(context.Cause(ctx))
}

func attemptsOf(request *candyv1.CheckRequest) ([]judge.Attempt, error) {
	attempts := make([]judge.Attempt, len(request.GetAttempts()))
	for i, a := range request.GetAttempts() {
		switch {
		case len(a.GetId()) > wire.MaxID:
			return nil, fmt.Errorf("attempts[%d].id has %d bytes, more than %d", i, len(a.GetId()), wire.MaxID)
		case a.GetOutput() != "" && len(a.GetRawOutput()) > 0:
			return nil, fmt.Errorf("attempts[%d] has both output and raw_output; give one", i)
		}
		attempts[i] = judge.Attempt{Input: a.GetInput(), Output: cmp.Or(a.GetOutput(), string(a.GetRawOutput()))}
	}
	return attempts, nil
}

func checkResponse(
	request *candyv1.CheckRequest, judgements *judge.Judgements, cause diagnose.Cause, language string,
) *candyv1.CheckResponse {
	idOf := func(attempt int) string { return request.GetAttempts()[attempt].GetId() }
	response := &candyv1.CheckResponse{
		Accepted:            new(int32(judgements.Accepted)),
		DiagnosisIncomplete: cause.Incomplete,
	}
	for i, judgement := range judgements.Attempts {
		response.Judgements = append(response.Judgements, JudgementMessage(idOf(i), judgement))
	}
	for i, advice := range cause.Advice(language) {
		message := &candyv1.Mistake{Name: cause.Mistakes[i].Name, Explanation: advice.Explanation, Fix: advice.Fix}
		response.LikelyMistakes = append(response.LikelyMistakes, message)
	}
	if e := judgements.Example(cause); e != nil {
		actual := strings.ToValidUTF8(e.Result.Output.Text, "\uFFFD")
		response.Example = &candyv1.Example{
			Id:       idOf(e.Test),
			Input:    e.Input,
			Expected: e.Expected,
			Actual:   actual,
		}
	}
	return response
}

// JudgementMessage returns a judgement as a response has it.
func JudgementMessage(id string, judgement judge.Judgement) *candyv1.Judgement {
	message := &candyv1.Judgement{Id: id, Verdict: verdicts[judgement.Verdict], Detail: judgement.Detail}
	if judgement.Fault != nil {
		message.Detail = apiWords.Replace(judgement.Fault.InWords())
	}
	return message
}

// diagnose waits for its turn, but leaves time for the verdicts to reach a caller that has a deadline.
// It does not borrow a worker, because a search can last a thousand times as long as a worker's turn.
func (s *Service) diagnose(
	ctx context.Context, dialect judgefile.Dialect, evidence []diagnose.Evidence,
) diagnose.Cause {
	if evidence == nil {
		return diagnose.Cause{}
	}
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	if s.Diagnoses.Acquire(ctx, 1) != nil {
		return diagnose.Cause{Incomplete: true}
	}
	defer s.Diagnoses.Release(1)
	return diagnose.Find(ctx, dialect, evidence, nil)
}
