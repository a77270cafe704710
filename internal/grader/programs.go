package grader

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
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
