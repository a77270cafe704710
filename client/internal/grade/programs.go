package grade

import (
	"context"
	"encoding/binary"
	"io"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// Programs runs each program once on each test, so many runs at a time.
func (g *Grader) Programs(ctx context.Context, programs []Program, limits runner.Limits, jobs int) ([]*Contestant, error) {
	key := &answerKey{validity: g.validity(), tests: make([]answers, len(g.Tests))}
	if err := g.Run(ctx, key); err != nil {
		return nil, err
	}
	defer g.Console.Track("running", int64(len(programs)*len(g.Tests)), console.Items)()

	var machine sync.RWMutex // shared among runs, but for one that is tried again alone
	try := func(p Program, test int) Result {
		trial := key.trial(ctx, test)
		machine.RLock()
		result, narrow := p.Try(ctx, limits, trial)
		machine.RUnlock()
		if narrow && jobs > 1 && len(programs)*len(g.Tests) > 1 {
			machine.Lock()
			defer machine.Unlock()
			result, _ = p.Try(ctx, limits, trial)
		}
		return result
	}

	var runs errgroup.Group
	runs.SetLimit(jobs)
	contestants := make([]*Contestant, len(programs))
	for i, p := range programs {
		results, failedAt := make([]Result, len(g.Tests)), new(atomic.Int64)
		contestants[i] = &Contestant{Name: p.Name, Results: results}
		failedAt.Store(int64(len(results)))
		for test := range results {
			runs.Go(func() error {
				defer g.Console.Advance(1)
				if key.invalid[test] != nil {
					results[test] = *key.invalid[test]
				} else if ctx.Err() == nil && int64(test) < failedAt.Load() {
					if results[test] = try(p, test); g.FailFast && results[test].failed() {
						failedAt.Store(int64(test))
					}
				}
				return ctx.Err()
			})
		}
	}
	if err := runs.Wait(); err != nil {
		return nil, err
	}
	if g.FailFast {
		for _, c := range contestants {
			c.skipAfterFailure()
		}
	}
	return contestants, g.diagnose(ctx, contestants...)
}

// skipAfterFailure makes the report the same however far parallel runs had got.
func (c *Contestant) skipAfterFailure() {
	failed := false
	for i, r := range c.Results {
		if failed && r.Verdict != Invalid {
			c.Results[i] = skipped
		}
		failed = failed || r.failed()
	}
}

// An answerKey is the solve.Sink that keeps every test's answers, at two or three bytes a case.
type answerKey struct {
	validity
	tests []answers
}

type answers struct {
	cases   int
	varints []byte
}

func (k *answerKey) Solved(test, _ int, solutions []candy.Solution) error {
	a := &k.tests[test]
	a.cases += len(solutions)
	for _, s := range solutions {
		if k.GiftsOnly {
			a.varints = binary.AppendUvarint(a.varints, uint64(s.Gifts))
		} else {
			a.varints = binary.AppendUvarint(binary.AppendUvarint(a.varints, uint64(s.Rounds)), uint64(s.Final))
		}
	}
	return nil
}

func (k *answerKey) trial(ctx context.Context, test int) Trial {
	a, format := k.tests[test], k.Dialect.Format
	lines := func(yield func([]byte) bool) {
		rest := a.varints
		next := func() int32 {
			v, n := binary.Uvarint(rest)
			rest = rest[n:]
			return int32(v)
		}
		var line []byte
		for more := true; more && len(rest) > 0; more = yield(line) {
			var s candy.Solution
			if k.GiftsOnly {
				s.Gifts = next()
			} else {
				s.Rounds, s.Final = next(), next()
			}
			line = format.AppendAnswer(line[:0], s)
		}
	}
	input := func(w io.Writer) {
		b := format.AppendStart(nil, a.cases)
		var closed error
		err := k.eachCase(ctx, test, func(c *judgefile.Case) bool {
			if b = judgefile.AppendCase(b, c.Circle); len(b) >= 32<<10 {
				_, closed = w.Write(b)
				b = b[:0]
			}
			return closed == nil
		})
		if err != nil && ctx.Err() == nil {
			k.Console.Report(k.Tests[test].Input.Name, err) // It changed under us.
		}
		_, _ = w.Write(format.AppendEnd(b)) // A program need not read its input.
	}
	return Trial{Cases: a.cases, Input: input, Answers: lines, LineOf: k.lineFinder(ctx, test)}
}
