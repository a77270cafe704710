package server

import (
	"context"
	"slices"
	"sync"

	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/admission"
)

// decoded is memory for the cases of one part. A part is decoded during its turn
// at a worker, so the workers also bound this memory.
var decoded = sync.Pool{New: func() any { return new(wire.Cases) }}

// answer turns a SolveBatchRequest into its response.
func (s *Server) answer(
	ctx context.Context, caller *admission.Caller, message wire.Message,
) (response []byte, err error) {
	defer s.recoverTo(&err)
	if message.Data.Len() > smallBytes {
		seat, err := s.rooms.Solving.Enter(ctx, caller)
		if err != nil {
			message.Data.Free()
			return nil, statusOf(err)
		}
		defer seat.Leave()
	}
	buffer := message.Join()
	defer buffer.Free()

	request, err := wire.SplitRequest(buffer.ReadOnlyData())
	if err != nil {
		return nil, invalid(err)
	}
	logCases(ctx, request.Cases)
	parts := make([][]byte, len(request.Parts))
	err = s.solverFor(request.Work).Each(ctx, len(parts), func(worker *kernel.Solver, i int) (err error) {
		defer s.recoverTo(&err)
		cases := decoded.Get().(*wire.Cases)
		defer decoded.Put(cases)
		if err := cases.Decode(request.Parts[i], request.Limits); err != nil {
			return invalid(err)
		}
		worker.Solve(&cases.Batch, request.GiftsOnly, cases.Solutions)
		parts[i] = cases.Results(request.GiftsOnly)
		s.metrics.solved.Add(int64(cases.Batch.Len()))
		s.metrics.refused.Add(int64(cases.Refused()))
		return nil
	})
	if ctx.Err() != nil {
		return nil, statusOf(context.Cause(ctx))
	}
	if len(parts) == 1 {
		return parts[0], err
	}
	return slices.Concat(parts...), err
}
