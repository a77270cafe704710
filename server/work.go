package server

import (
	"context"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/kernel"
)

// smallWork is the most candy.Work that passes the rest. That is about 250 of the contest's cases.
const smallWork = 16_000

func (s *Server) solverFor(work int) *engine.Local {
	if work <= smallWork {
		return s.express
	}
	return s.workers
}

// pools is the engine.Solver that gives each batch to the pool for its size.
type pools struct{ *Server }

func (p pools) Solve(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	parts := batch.Split(engine.MaxTurnWork, batch.Len())
	return p.solverFor(batch.Work()).Each(ctx, len(parts), func(worker *kernel.Solver, i int) (err error) {
		defer p.recoverTo(&err)
		part := &parts[i]
		worker.Solve(&part.Batch, giftsOnly, solutions[part.From:part.To])
		return nil
	})
}

func (p pools) Concurrency() int { return p.workers.Concurrency() }
func (p pools) BlockSize() int   { return p.workers.BlockSize() }
