package grader

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

const (
	// shrinkTime is needed because a slow program and a large case can take thousands of runs.
	shrinkTime = time.Minute
	// maxRemembered bounds the memory of a long search. It counts the results that are kept.
	maxRemembered = 20_000
	// maxChildrenTogether keeps a file of several cases from being too slow for a program that is right.
	maxChildrenTogether = 30
)

// A Search tests one program.
type Search struct {
	Name    string // of the program, for messages
	Judge   *Judge
	Dialect judgefile.Dialect
	Cases   int // to try
	Seed    uint64
	Console *console.Console // gets progress

	suite    [][]uint16
	results  map[string]Result // by input
	evidence []diagnose.Evidence
}

// An Outcome is how a search ended.
type Outcome struct {
	Passed  int
	Failure *Failure // nil if the program passed every case
}

// A Failure is a case that the program fails.
type Failure struct {
	Result Result
	Diagnosis
}

// Run does the search. An error means that the program could not be started, or that ctx ended.
func (s *Search) Run(ctx context.Context) (Outcome, error) {
	noteCaveats(s.Console, s.Judge.Limits)
	stop := s.Console.StartProgress("searching", int64(s.Cases), console.Items)
	defer stop()
	s.Dialect = s.Dialect.ForSuite()
	s.suite = generate.Suite(s.Dialect, s.Seed)
	s.results = map[string]Result{}
	passed := 0
	var recent [][]uint16 // the cases for the next file of several
	for circle := range s.candidates() {
		if len(recent) == s.Dialect.Format.CasesPerTest || passed == s.Cases {
			if failure, err := s.tryTogether(ctx, recent); failure != nil || err != nil {
				return Outcome{Passed: passed, Failure: failure}, err
			}
			recent = nil
		}
		if passed == s.Cases {
			break
		}
		if len(circle) <= maxChildrenTogether {
			recent = append(recent, circle)
		}
		result, err := s.try(ctx, circle)
		if err != nil {
			return Outcome{}, err
		}
		if result.Verdict == check.RuntimeError {
			if err := s.Judge.CheckSetup(ctx); err != nil {
				return Outcome{}, err
			}
		}
		if result.Verdict != check.Accepted {
			stop()
			failure, err := s.examine(ctx, circle)
			return Outcome{Passed: passed, Failure: failure}, err
		}
		passed++
	}
	return Outcome{Passed: passed}, nil
}

// candidates yields the suite's cases, then small circles, and then random circles without end.
func (s *Search) candidates() iter.Seq[[]uint16] {
	limits := s.Dialect.Limits
	inSuite := func(circle []uint16) bool {
		return slices.ContainsFunc(s.suite, func(other []uint16) bool { return slices.Equal(circle, other) })
	}
	small := slices.DeleteFunc(generate.Small(limits), inSuite)
	return func(yield func([]uint16) bool) {
		for _, circle := range slices.Concat(s.suite, small) {
			if !yield(circle) {
				return
			}
		}
		g := generate.New(limits, s.Seed)
		for {
			for _, maxChildren := range []int{8, min(30, limits.MaxChildren), min(99, limits.MaxChildren)} {
				if !yield(g.Circle(nil, generate.Mixed, limits.MinChildren, maxChildren)) {
					return
				}
			}
		}
	}
}

// try runs the program on a circle, unless its result on that circle is already known.
func (s *Search) try(ctx context.Context, circle []uint16) (Result, error) {
	defer s.Console.Advance(1)
	input := s.input(circle)
	if result, known := s.results[input]; known {
		return result, ctx.Err()
	}
	result := s.Judge.Run(ctx, TrialOf(s.Dialect.Format, circle))
	result.Output.Cut(maxKeptOutput)
	if result.Verdict == check.NotRun {
		return result, cmp.Or(ctx.Err(), errors.New(s.Name+" "+result.Detail))
	}
	if len(s.results) < maxRemembered || result.Verdict != check.Accepted {
		s.results[input] = result
		s.evidence = append(s.evidence, diagnose.Evidence{Circles: [][]uint16{circle}, Result: result.Result})
	}
	return result, nil
}

func (s *Search) input(circle []uint16) string {
	return string(s.Dialect.Format.AppendFile(nil, circle))
}

// tryTogether runs the program on a file of cases that it passes one by one. If it
// fails, it must keep something from one case to the next, or answer only some.
func (s *Search) tryTogether(ctx context.Context, circles [][]uint16) (*Failure, error) {
	var failure *Failure
	format := s.Dialect.Format
	fails := func(circles [][]uint16) bool {
		if len(circles) < 2 {
			return false
		}
		result := s.Judge.Run(ctx, TrialOf(format, circles...))
		if result.Verdict == check.Accepted || result.Verdict == check.NotRun {
			return false
		}
		failure = s.failureOn(circles, result)
		return true
	}
	if !fails(circles) {
		return nil, ctx.Err()
	}
	for i := range slices.Backward(circles) {
		fails(slices.Delete(slices.Clone(failure.Example.Circles), i, i+1))
	}
	failure.inspect(ctx, s.Judge.Program.Inspect)
	return failure, ctx.Err()
}

func (s *Search) failureOn(circles [][]uint16, result Result) *Failure {
	f := &Failure{Result: result}
	f.Example = diagnose.Evidence{Circles: circles, Result: result.Result}.Example(s.Dialect.Format)
	return f
}

// Case returns the first case that the program fails.
func (f *Failure) Case() []uint16 {
	circles := f.Example.Circles
	if f.Result.WrongCase == 0 {
		return circles[len(circles)-1]
	}
	return circles[f.Result.WrongCase-1]
}

// examine shrinks a circle that the program fails, and looks for the cause.
func (s *Search) examine(ctx context.Context, circle []uint16) (*Failure, error) {
	stop := s.Console.StartProgress("shrinking", console.UnknownTotal, console.Items)
	defer stop()
	circle, err := s.shrink(ctx, circle)
	if err != nil {
		return nil, err
	}
	f := s.failureOn([][]uint16{circle}, s.results[s.input(circle)])
	probes := s.Judge.Probes(ctx, s.Dialect.Format)
	f.Cause = FindCause(ctx, s.Dialect, s.evidence, probes)
	f.inspect(ctx, probes.Inspect)
	f.blameException(f.Result)
	return f, ctx.Err()
}

func (s *Search) shrink(ctx context.Context, circle []uint16) ([]uint16, error) {
	deadline := time.Now().Add(shrinkTime)
	var err error
	circle = generate.Shrink(circle, s.Dialect.Limits, func(candidate []uint16) bool {
		if err != nil || time.Now().After(deadline) {
			return false
		}
		var result Result
		result, err = s.try(ctx, candidate)
		return err == nil && result.Verdict != check.Accepted
	})
	if time.Now().After(deadline) {
		s.Console.Print("note: shrinking stopped after a minute, so a smaller case may fail too")
	}
	return circle, err
}
