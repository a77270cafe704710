package grader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/testset"
)

// gradeAnswers judges the tests' own answer files, as one contestant.
// A file that is right, but that a real judge would misread, gets a warning.
func (g *Grader) gradeAnswers(ctx context.Context) (*Gradebook, error) {
	var answers []*files.File
	for _, test := range g.Tests {
		answers = append(answers, test.Answer)
	}
	saved := &savedOutputs{Grader: g, files: answers, whyMissing: "no answer file", warnOfEncoding: true}
	return saved.gradeAlone(ctx, "answers")
}

const noOutput = "no output is named for this test alone"

// gradeSubmitted judges the output files of contestants who were named one by one.
func (g *Grader) gradeSubmitted(ctx context.Context, all []*testset.Outputs) (*Gradebook, error) {
	savedOf := func(i int) *savedOutputs {
		return &savedOutputs{Grader: g, files: all[i].Files, whyMissing: noOutput}
	}
	if len(all) == 1 {
		return savedOf(0).gradeAlone(ctx, all[0].Path)
	}
	return g.gradeEach(ctx, len(all), func(i int, key *judge.AnswerKey) (*Contestant, error) {
		results, err := savedOf(i).gradeBy(ctx, key)
		return &Contestant{Name: all[i].Path, Results: results}, err
	})
}

// gradeClassOutputs judges the output files that a class has handed in.
func (g *Grader) gradeClassOutputs(ctx context.Context, class []*submission.Submission) (*Gradebook, error) {
	matcher := testset.NewMatcher(g.Tests)
	return g.gradeEach(ctx, len(class), func(i int, key *judge.AnswerKey) (*Contestant, error) {
		var best *Contestant
		for _, s := range append([]*submission.Submission{class[i]}, class[i].Others...) {
			results, err := g.gradeOutputs(ctx, s, matcher, key)
			if err != nil {
				return nil, err
			}
			c := &Contestant{Name: class[i].Name, ID: class[i].ID, Submission: class[i], Results: results}
			if best == nil || c.isBetterThan(best) {
				best = c
			}
		}
		return best, nil
	})
}

// isBetterThan compares two sets of outputs.
// One that we could not judge may be the best, unless the other is perfect.
func (c *Contestant) isBetterThan(other *Contestant) bool {
	rank := func(c *Contestant) int {
		if !c.IsJudged() {
			return 2*c.Valid() - 1
		}
		hasOutputs := c.Count(check.Missing) < c.Valid()
		if !hasOutputs {
			return -1
		}
		return 2 * c.Count(check.Accepted)
	}
	return rank(c) > rank(other)
}

func (g *Grader) gradeOutputs(
	ctx context.Context, s *submission.Submission, matcher *testset.Matcher, key *judge.AnswerKey,
) ([]Result, error) {
	tree, closeAll, unread := s.Unpack(ctx)
	defer closeAll()
	saved := &savedOutputs{Grader: g, files: matcher.Match(tree), whyMissing: noOutput}
	if failure, isContestants := errors.AsType[*build.Failure](unread); isContestants {
		saved.whyMissing = Explain(failure, "en")
	} else {
		saved.unread = unread
	}
	return saved.gradeBy(ctx, key)
}

// gradeEach reads the tests once, and then has each contestant judged.
func (g *Grader) gradeEach(
	ctx context.Context, contestants int, gradeOne func(i int, key *judge.AnswerKey) (*Contestant, error),
) (*Gradebook, error) {
	key := new(judge.AnswerKey)
	book, reading, err := g.readTests(ctx, key)
	if err != nil {
		return nil, err
	}
	for test := range g.Tests {
		if fault := key.Fault(test); fault != nil {
			g.reportFault(test, fault)
		}
	}
	book.Contestants = make([]*Contestant, contestants)
	var grading errgroup.Group
	grading.SetLimit(runtime.GOMAXPROCS(0))
	for i := range contestants {
		grading.Go(func() (err error) {
			book.Contestants[i], err = gradeOne(i, key)
			return err
		})
	}
	if err := grading.Wait(); err != nil {
		return nil, err
	}
	return book, g.investigate(ctx, book, reading, runtime.GOMAXPROCS(0), noProbes)
}

func noProbes(int) Probes { return Probes{} }

// savedOutputs are one contestant's output files.
type savedOutputs struct {
	*Grader
	files          []*files.File // by test; nil where there is none
	whyMissing     string
	warnOfEncoding bool
	unread         error // why we could not look at all the files; it may be nil

	skipping bool // the rest of the tests, because of FailFast
	results  []Result
}

// gradeAlone compares while it reads the tests, so its memory does not grow with them.
func (s *savedOutputs) gradeAlone(ctx context.Context, name string) (*Gradebook, error) {
	unreadable := 0
	comparer := &judge.Comparer{Open: s.open, Done: func(test int, outcome judge.Outcome) (bool, error) {
		if outcome.Verdict == check.Invalid {
			s.reportFault(test, outcome.Err)
		} else if outcome.Err != nil {
			unreadable++
			s.Console.Error(outcome.Err)
		}
		return s.record(test, outcome), nil
	}}
	defer comparer.Close()
	book, reading, err := s.readTests(ctx, comparer)
	if err != nil {
		return nil, err
	}
	book.Contestants = []*Contestant{{Name: name, Results: s.results}}
	book.Unreadable += unreadable
	return book, s.investigate(ctx, book, reading, 1, noProbes)
}

// gradeBy is for one contestant of several. A file that cannot be read leaves only that one without a mark.
func (s *savedOutputs) gradeBy(ctx context.Context, key *judge.AnswerKey) ([]Result, error) {
	done := func(test int, outcome judge.Outcome) (bool, error) {
		s.record(test, outcome)
		s.results[test].Output.Cut(maxKeptOutput)
		if cause := cmp.Or(outcome.Err, s.unread); s.results[test].Verdict == check.Missing && cause != nil {
			s.results[test] = notJudged(cause)
		}
		return true, nil
	}
	err := key.Compare(ctx, &judge.Comparer{Open: s.open, Done: done})
	return s.results, err
}

func (s *savedOutputs) open(test int) (io.ReadCloser, error) {
	if s.files[test] == nil || s.skipping {
		return nil, nil
	}
	return s.files[test].Open()
}

func (s *savedOutputs) record(test int, outcome judge.Outcome) (needed bool) {
	result := Result{Result: outcome.Result}
	switch {
	case outcome.Verdict == check.Invalid:
		result.Detail = s.describeFault(test, outcome.Err)
	case s.skipping:
		result = skippedResult()
	case outcome.Err != nil:
		result.Detail = escape.Text(outcome.Err.Error())
	case outcome.Verdict == check.Missing:
		result.Detail = s.whyMissing
	case outcome.Verdict == check.Accepted && s.warnOfEncoding:
		s.warn(s.files[test].Name, outcome)
	case s.Lenient:
		result.Forgive()
	}
	if result.Verdict == check.Accepted {
		result.Output.Cut(0)
	}
	s.results = append(s.results, result)
	if s.FailFast && result.Verdict.Failed() {
		s.skipping = true
	}
	return result.Verdict.Tested()
}

func (s *savedOutputs) warn(name string, outcome judge.Outcome) {
	const warning = "%s:%d:%d: warning: the answers are right, but the file %s, " +
		"so a real judge would fail right programs"
	if outcome.Mark != "" {
		s.Console.Print(fmt.Sprintf(warning, name, 1, 1, outcome.Mark))
	}
	if outcome.CtrlZLine > 0 {
		s.Console.Print(fmt.Sprintf(warning, name, outcome.CtrlZLine, outcome.CtrlZColumn, "has a Ctrl-Z"))
	}
}
