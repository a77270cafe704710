package server

import (
	"context"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/server/internal/admission"
)

// A request is small if it is within both of these limits. That is about 250 of the contest's cases.
const (
	smallBytes = 64 << 10
	smallWork  = 16_000
)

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

type callerKey struct{}

// work makes the response to a request of some size that has arrived. A large request first waits
// for its turn. It can be evicted meanwhile, so that small requests get past a crowd of large ones.
func (s *Server) work(
	ctx context.Context, call *admission.Call, size int, answer func(context.Context) ([]byte, error),
) ([]byte, error) {
	if size > smallBytes {
		waiting, evict := context.WithCancelCause(ctx)
		defer evict(nil)
		call.Stall(func() { evict(errBusy) })
		seat, err := s.rooms.Judging.Enter(waiting, call.Caller)
		if err != nil {
			return nil, statusOf(err)
		}
		defer seat.Leave()
	}
	call.Stall(nil)
	return answer(context.WithValue(ctx, callerKey{}, call.Caller))
}
