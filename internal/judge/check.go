package judge

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/pool"
)

// maxActual is how many bytes of an output an Example shows.
const maxActual = 1 << 10

// An Attempt is a test's input, and a contestant's output for it.
type Attempt struct{ Input, Output string }

// A Judgement is the verdict on an attempt.
type Judgement struct {
	Verdict check.Verdict
	Detail  string           // of a wrong answer
	Fault   *judgefile.Error // the first, of an invalid input
}

// Judgements is what came of one contestant's attempts.
type Judgements struct {
	Attempts       []Judgement
	Accepted       int
	Cases, Refused int
	// Evidence is for diagnosis. It is nil if no output was wrong.
	Evidence []diagnose.Evidence

	format *judgefile.Format
	key    *AnswerKey
}

// ErrLongDetails ends a check whose details have grown past their limit.
var ErrLongDetails = errors.New("the details are too long")

// Check judges some attempts, whose details may have maxDetails bytes
// in all. Its error is ErrLongDetails, the solver's, or ctx's.
func (j Judge) Check(ctx context.Context, attempts []Attempt, maxDetails int) (*Judgements, error) {
	tests, err := j.solveTests(ctx, attempts)
	if err != nil {
		return nil, err
	}
	judgements := &Judgements{
		Cases: tests.Cases, Refused: tests.Refused, format: j.Dialect.Format, key: &tests.AnswerKey,
	}
	results := make([]check.Result, len(attempts))
	err = tests.Compare(ctx, &Comparer{
		Open: func(i int) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(attempts[i].Output)), nil
		},
		Done: func(i int, outcome Outcome) (bool, error) {
			outcome.Output.Cut(maxActual)
			results[i] = outcome.Result
			judgements.add(outcome)
			maxDetails -= len(outcome.Detail)
			if maxDetails < 0 {
				return false, ErrLongDetails
			}
			return true, nil
		},
	})
	isWrong := func(r check.Result) bool { return r.Verdict.Failed() }
	if err == nil && slices.ContainsFunc(results, isWrong) {
		judgements.Evidence = tests.Evidence(func(i int) check.Result { return results[i] })
	}
	return judgements, err
}

// CheckOne is Check for one test of any size. An error is that of the input, the output, the solver or ctx.
func (j Judge) CheckOne(ctx context.Context, input engine.Input, output io.Reader) (Judgement, error) {
	var judgement Judgement
	comparer := &Comparer{
		Open: func(int) (io.ReadCloser, error) { return io.NopCloser(output), nil },
		Done: func(_ int, outcome Outcome) (bool, error) {
			judgement = judgementOf(outcome)
			if judgement.Fault == nil {
				return false, outcome.Err
			}
			return false, nil
		},
	}
	job := j.job()
	job.Inputs = []engine.Input{input}
	_, err := Read(ctx, job, comparer, nil)
	return judgement, err
}

func judgementOf(outcome Outcome) Judgement {
	fault, _ := errors.AsType[*judgefile.Error](outcome.Err)
	return Judgement{Verdict: outcome.Verdict, Detail: outcome.Detail, Fault: fault}
}

func (j *Judgements) add(outcome Outcome) {
	j.Attempts = append(j.Attempts, judgementOf(outcome))
	if outcome.Verdict == check.Accepted {
		j.Accepted++
	}
}

// Example returns the smallest that the outputs show, or nil. The cause may be empty.
func (j *Judgements) Example(cause diagnose.Cause) *diagnose.Example {
	var failures []diagnose.Evidence
	for _, e := range cause.Failures(j.Evidence) {
		failures = append(failures, wrongCasesIn(e, j.key.Answers(e.Test))...)
	}
	if len(failures) == 0 {
		return nil
	}
	return diagnose.Smallest(failures).Example(j.format)
}

// wrongCasesIn splits a failed test, if its output is nothing but an
// answer to each case. Otherwise it returns the whole test, if that is small.
func wrongCasesIn(e diagnose.Evidence, answers []byte) (cases []diagnose.Evidence) {
	reading := e.Result.Reading
	if len(e.Circles) > 1 && e.Result.Answered() && !reading.ExtraText {
		expected := slices.Collect(strings.Lines(string(answers)))
		actual := slices.Collect(strings.Lines(reading.Answers))
		for i := range e.Circles {
			if actual[i] != expected[i] && !check.IsUnreadable(actual[i]) {
				wrong := diagnose.Evidence{Test: e.Test, Circles: e.Circles[i : i+1]}
				wrong.Result.Output.Text = actual[i]
				cases = append(cases, wrong)
			}
		}
	}
	if cases == nil && len(e.Circles) <= diagnose.MaxExampleCases {
		return []diagnose.Evidence{e}
	}
	return cases
}

// solvedTests are the inputs of one contestant's attempts, which the rest of a class will have too.
type solvedTests struct {
	AnswerKey
	*Reading
}

type testsKey struct {
	dialect judgefile.Dialect
	inputs  [sha256.Size]byte
}

var knownTests = pool.Cache[testsKey, *solvedTests]{MaxBytes: 16 << 20}

func (j Judge) solveTests(ctx context.Context, attempts []Attempt) (tests *solvedTests, err error) {
	key := testsKey{j.Dialect, digestOfInputs(attempts)}
	if tests, known := knownTests.Get(key); known {
		return tests, nil
	}
	job := j.job()
	textBytes := 0
	for _, attempt := range attempts {
		open := func() (io.ReadCloser, error) { return engine.NopCloser(strings.NewReader(attempt.Input)), nil }
		input := engine.Input{Name: "the input", Open: open, Size: int64(len(attempt.Input))}
		job.Inputs = append(job.Inputs, input)
		textBytes += len(attempt.Input)
	}
	tests = new(solvedTests)
	if tests.Reading, err = Read(ctx, job, &tests.AnswerKey, nil); err != nil {
		return nil, err
	}
	const testBytes, caseBytes = 512, 64 // A count takes no more room than its text.
	knownTests.Put(key, tests, testBytes*(1+len(attempts))+caseBytes*tests.Cases+textBytes)
	return tests, nil
}

func digestOfInputs(attempts []Attempt) [sha256.Size]byte {
	digest := sha256.New()
	for _, attempt := range attempts {
		digest.Write(binary.AppendUvarint(nil, uint64(len(attempt.Input))))
		digest.Write([]byte(attempt.Input))
	}
	return [sha256.Size]byte(digest.Sum(nil))
}
