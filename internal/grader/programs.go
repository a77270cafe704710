package grader

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// maxKeptOutput is how many bytes of each run's output stay in the gradebook.
const maxKeptOutput = 512

// An Entry is a contestant's programs, of which the best counts.
type Entry struct {
	Name, ID   string
	Submission *submission.Submission // may be nil
	build.Result
}

// An attempt is one program's runs on all the tests.
type attempt struct {
	judge   *Judge
	results []Result
	// finished counts the results that are set, and accepted those of them that are AC or INVALID.
	finished, accepted atomic.Int64
	failedTest         atomic.Int64 // With FailFast, the tests after this one need not run.
}

func (a *attempt) isComplete() bool { return a.finished.Load() == int64(len(a.results)) }
func (a *attempt) isPerfect() bool  { return a.accepted.Load() == int64(len(a.results)) }

// gradePrograms runs each entry's programs on each test. If ctx ends, it returns
// the error with a gradebook of the contestants who were finished, or with nil.
func (g *Grader) gradePrograms(
	ctx context.Context, entries []Entry, on *runner.Runner, limits runner.Limits,
) (*Gradebook, error) {
	tests := newStore(g)
	defer tests.inputs.Close()
	book, reading, err := g.readTests(ctx, tests)
	if err != nil {
		return nil, err
	}
	runs := 0
	for _, e := range entries {
		runs += len(e.Programs) * len(g.Tests)
	}
	attempts := make([][]*attempt, len(entries))
	for i, e := range entries {
		for _, program := range e.Programs {
			judge := &Judge{Program: program, Runner: on, Limits: limits, Lenient: g.Lenient || program.NeedsWindows}
			judge.parallel = on.Jobs() > 1 && runs > 1
			attempts[i] = append(attempts[i], &attempt{judge: judge, results: make([]Result, len(g.Tests))})
		}
	}
	stop := g.Console.StartProgress("running", int64(runs), console.Items)
	g.runAll(ctx, on, tests, attempts)
	stop()

	var judges []*Judge // of each contestant in the book; nil for one with no program
	for i, e := range entries {
		if c, judge := g.bestResult(ctx, e, attempts[i], tests); c != nil {
			book.Contestants = append(book.Contestants, c)
			judges = append(judges, judge)
		}
	}
	book.Limits = &limits
	probesOf := func(i int) Probes {
		if judges[i] == nil {
			return Probes{}
		}
		return judges[i].Probes(ctx, g.Dialect.Format)
	}
	return book, g.investigate(ctx, book, reading, on.MaxAlive(), probesOf)
}

// runAll starts the runs in order, so that the first contestants are finished first.
func (g *Grader) runAll(ctx context.Context, on *runner.Runner, tests *store, attempts [][]*attempt) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, own := range attempts {
		for i, a := range own {
			a.failedTest.Store(int64(len(a.results)))
			for test := range a.results {
				lease := on.Wait()
				running.Go(func() {
					defer lease.End()
					defer g.Console.Advance(1)
					// No later program can do better than one that has passed every test.
					if ctx.Err() == nil && !slices.ContainsFunc(own[:i], (*attempt).isPerfect) {
						g.runTest(ctx, lease, a, tests, test)
					}
				})
			}
		}
	}
}

func (g *Grader) runTest(ctx context.Context, lease *runner.Lease, a *attempt, tests *store, test int) {
	var r Result
	switch fault := tests.Fault(test); {
	case fault != nil:
		r = newResult(check.Invalid, g.describeFault(test, fault))
	case int64(test) > a.failedTest.Load():
		r = skippedResult()
	default:
		r = a.judge.runTest(ctx, lease, tests.format, tests.trial(test))
		r.Output.Cut(maxKeptOutput)
		if g.FailFast && r.Verdict.Failed() {
			a.failedTest.Store(int64(test))
		}
	}
	if ctx.Err() != nil {
		return
	}
	a.results[test] = r
	if !r.Verdict.Failed() {
		a.accepted.Add(1)
	}
	a.finished.Add(1)
}

// bestResult returns an entry's row, and the judge of the program
// that counts. It returns nil if runs are missing.
func (g *Grader) bestResult(
	ctx context.Context, e Entry, attempts []*attempt, tests *store,
) (*Contestant, *Judge) {
	if i := slices.IndexFunc(attempts, (*attempt).isPerfect); i >= 0 {
		attempts = attempts[:i+1]
	}
	var best, unjudged *Contestant
	var judge *Judge
	isRightOnWindows := false
	for _, a := range attempts {
		if !a.isComplete() {
			return nil, nil
		}
		p := a.judge.Program
		if p.NeedsWindows && !g.Lenient {
			isRightOnWindows = a.isPerfect()
			continue
		}
		c := &Contestant{Results: a.results, Source: p.Source, Files: p.Files, Toolchain: p.Toolchain}
		if g.FailFast {
			c.skipAfterFailure()
		}
		if c.alwaysCrashes() {
			if err := a.judge.CheckSetup(ctx); ctx.Err() != nil {
				return nil, nil
			} else if err != nil {
				c.Results = tests.sameResult(notJudged(err))
			}
		}
		if !c.IsJudged() {
			unjudged = c
		}
		if best == nil || c.Count(check.Accepted) > best.Count(check.Accepted) {
			best = c
			judge = a.judge
		}
	}
	// A program that we could not judge may be the best one.
	switch {
	case best != nil && best.IsJudged() && best.Count(check.Accepted) == best.Valid():
	case e.Err != nil:
		best = &Contestant{Results: tests.sameResult(notJudged(e.Err))}
	case unjudged != nil:
		best = unjudged
	case best == nil:
		results := tests.sameResult(newResult(check.CompileError, Explain(e.Failure, "en")))
		best = &Contestant{Results: results, Files: e.Files, Unbuilt: e.Failure}
	case !judge.Program.NeedsWindows:
		best.Unbuilt = e.Failure
	}
	if isRightOnWindows && best.IsJudged() || judge != nil && judge.Program.NeedsWindows {
		best.Cause.Mistakes = []*mistake.Mistake{mistake.WindowsOnly}
	}
	if best.Unbuilt != nil && best.Source == "" {
		best.Location = best.Unbuilt.Location
	}
	best.UnbuiltPrograms = len(e.Unbuilt)
	best.Name = e.Name
	best.ID = e.ID
	best.Submission = e.Submission
	for _, p := range e.Programs {
		if !p.NeedsWindows || g.Lenient {
			best.Programs++
		}
	}
	return best, judge
}

func notJudged(err error) Result {
	r := newResult(check.NotRun, escape.Text(err.Error()))
	r.OurFailure = true
	return r
}

func (c *Contestant) alwaysCrashes() bool {
	return c.Count(check.RuntimeError) > 0 && !slices.ContainsFunc(c.Results, func(r Result) bool {
		return r.Verdict.Tested() && r.Verdict != check.RuntimeError
	})
}

// skipAfterFailure marks all results after the first failure as skipped, even those of runs
// that had already started. The report then does not depend on the timing of parallel runs.
func (c *Contestant) skipAfterFailure() {
	failed := false
	for i, r := range c.Results {
		if failed && r.Verdict != check.Invalid {
			c.Results[i] = skippedResult()
		}
		failed = failed || r.Verdict.Failed()
	}
}

// maxFromPipe keeps an endless pipe from filling the disk. It is in bytes.
const maxFromPipe = 64 << 20

// A store is an answer key that also holds the tests, for programs to run on.
type store struct {
	judge.AnswerKey
	grader *Grader
	format *judgefile.Format
	inputs safefile.Spool // the canonical cases of all the tests
	starts []int64        // of each test in the spool, and then of the next one
	text   []byte
}

func newStore(g *Grader) *store {
	s := &store{grader: g, format: g.Dialect.Format, starts: []int64{0}}
	s.IsUnbounded = true
	return s
}

func (s *store) AddCases(test int, cases *engine.Cases) error {
	s.text = s.text[:0]
	for i := range cases.Len() {
		s.text = s.format.AppendCase(s.text, cases.Circle(i))
	}
	if _, err := s.inputs.Write(s.text); err != nil {
		return err
	}
	source := s.grader.Tests[test].Input
	if source.Live && s.inputs.Size()-s.starts[test] > maxFromPipe {
		return fmt.Errorf("%s: more than %d MiB from a pipe; save it as a file", source.Name, maxFromPipe>>20)
	}
	return s.AnswerKey.AddCases(test, cases)
}

func (s *store) EndTest(test int, fault error) (needed bool, _ error) {
	if fault != nil {
		s.grader.reportFault(test, fault)
	}
	s.starts = append(s.starts, s.inputs.Size())
	return s.AnswerKey.EndTest(test, fault)
}

// trial returns a valid test, ready to be run.
func (s *store) trial(test int) Trial {
	from, to := s.starts[test], s.starts[test+1]
	lines := s.Lines(test)
	start := s.format.AppendStart(nil, len(lines))
	end := s.format.AppendEnd(nil)
	return Trial{
		Input: func() io.Reader {
			return io.MultiReader(bytes.NewReader(start), s.inputs.Section(from, to), bytes.NewReader(end))
		},
		InputSize: int64(len(start)+len(end)) + to - from,
		Cases:     len(lines),
		Answers:   s.Answers(test),
		LineOf:    func(index int) int { return lines[index] },
	}
}

// sameResult returns one result for every valid test.
func (s *store) sameResult(r Result) []Result {
	results := slices.Repeat([]Result{r}, len(s.grader.Tests))
	for test := range results {
		if fault := s.Fault(test); fault != nil {
			results[test] = newResult(check.Invalid, s.grader.describeFault(test, fault))
		}
	}
	return results
}
