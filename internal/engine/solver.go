// Package engine takes the text of judge files to their answers, on every core.
//
// Fill in a [Job] with some inputs and a [Solver], and call Run. Workers read, lex and solve blocks of text
// in parallel, and the caller gets each [Event] in the order of the text. The
// package opens no files itself, prints nothing, and does not know where a Solver does its work.
package engine

import (
	"context"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/pool"
)

// A Solver solves batches of circles. It is safe for concurrent use.
type Solver interface {
	// Solve sets solutions[i] to the solution of the batch's circle i. The circles must be
	// within candy.Extended. With giftsOnly, Rounds and Final may be left out.
	Solve(ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution) error
	// Concurrency returns how many calls of Solve at once keep the solver busy. That can grow.
	// A solver that is still finding its servers may wait a moment, unless ctx ends.
	Concurrency(ctx context.Context) int
	// BlockSize returns how many bytes of text make a good batch. That is at most judgefile.MaxChunk.
	BlockSize() int
}

// Local is the Solver that works in this process. It is a pool of workers, and each worker is a kernel.
type Local struct {
	*pool.Pool[kernel.Solver]
	// Recover is as in Job.
	Recover func(*error)
}

// NewLocal returns a solver with this many workers. It does not need to be closed.
func NewLocal(workers int) *Local { return &Local{Pool: pool.New[kernel.Solver](workers)} }

// maxTurnWork is the most work that one worker does for a batch, before the others help.
// A block of the contest's cases is less than this, so it stays on the core that has read it.
const maxTurnWork = 400_000

// Solve implements Solver.
func (l *Local) Solve(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	parts := batch.Split(maxTurnWork, batch.Len())
	return l.Each(ctx, len(parts), func(worker *kernel.Solver, i int) (err error) {
		if l.Recover != nil {
			defer l.Recover(&err)
		}
		part := &parts[i]
		worker.Solve(&part.Batch, giftsOnly, solutions[part.From:part.To])
		return nil
	})
}

// SolveOne solves a single circle. It fails only if ctx ends before a worker is free.
func (l *Local) SolveOne(ctx context.Context, circle []uint16) (candy.Solution, error) {
	worker, err := l.Get(ctx)
	if err != nil {
		return candy.Solution{}, err
	}
	defer l.Put(worker)
	return worker.SolveOne(circle, false), nil
}

// Concurrency implements Solver.
func (l *Local) Concurrency(context.Context) int { return l.Size() }

// BlockSize implements Solver.
func (*Local) BlockSize() int { return defaultBlockSize }
