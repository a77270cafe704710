package server

import (
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/pool"
	"github.com/candyring/candyring/internal/wire"
)

// A request within both of these, about 250 of the contest's cases, is small.
const (
	smallBytes = 64 << 10
	smallWork  = 16_000
)

// A worker is the memory in which a part of a request is decoded and solved.
type worker struct {
	cases  wire.Cases
	solver kernel.Solver
}

func (s *Server) poolFor(work int) *pool.Pool[worker] {
	if work <= smallWork {
		return s.express
	}
	return s.workers
}

// answer turns a SolveBatchRequest into its response.
func (s *Server) answer(ctx context.Context, message wire.Message) (response []byte, err error) {
	defer s.recoverTo(&err)
	// While it is solved a request is in memory twice over, so only so many are.
	if size := int64(message.Data.Len()); size > smallBytes {
		if s.solving.Acquire(ctx, size) != nil {
			message.Data.Free()
			return nil, statusOf(ctx)
		}
		defer s.solving.Release(size)
	}
	buffer := message.Join()
	defer buffer.Free()

	request, err := wire.SplitRequest(buffer.ReadOnlyData())
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	parts := make([][]byte, len(request.Parts))
	err = s.poolFor(request.Work).Each(ctx, len(parts), func(w *worker, i int) (err error) {
		defer s.recoverTo(&err)
		if err := w.cases.Decode(request.Parts[i], request.Limits); err != nil {
			return status.Error(codes.InvalidArgument, err.Error())
		}
		solutions := w.solver.Solve(&w.cases.Batch, request.GiftsOnly)
		parts[i] = w.cases.Results(solutions, request.GiftsOnly)
		s.solved.Add(int64(len(solutions)))
		s.refused.Add(int64(w.cases.Refused()))
		return nil
	})
	if ctx.Err() != nil {
		return nil, statusOf(ctx)
	}
	if len(parts) == 1 {
		return parts[0], err
	}
	return slices.Concat(parts...), err
}
