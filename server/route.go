package server

import (
	"context"

	"google.golang.org/grpc/health/grpc_health_v1"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

// A route says what a method's calls wait for, over gRPC and HTTP alike.
type route struct {
	isEssential bool // a small request takes no turn
	isJudged    bool // a request takes its turn at the judge, and not at solving
	isBatch     bool // the call counts against MaxStreams
	mayFinish   bool // the call goes on receiving while the server stops
}

// routes has the server's own methods. An embedder's have none.
var routes = map[string]route{
	candyv1.CandyService_Solve_FullMethodName:         {isEssential: true},
	candyv1.CandyService_SolveBatch_FullMethodName:    {isBatch: true},
	candyv1.JudgeService_SolveText_FullMethodName:     {},
	candyv1.JudgeService_Check_FullMethodName:         {isJudged: true},
	candyv1.JudgeService_GenerateSuite_FullMethodName: {isJudged: true},
	candyv1.JudgeService_Trace_FullMethodName:         {isJudged: true},
	candyv1.BulkService_SolveFile_FullMethodName:      {isBatch: true, mayFinish: true},
	candyv1.BulkService_CheckBatch_FullMethodName:     {isBatch: true, isJudged: true},

	grpc_health_v1.Health_Check_FullMethodName: {isEssential: true},
	grpc_health_v1.Health_List_FullMethodName:  {isEssential: true},
	grpc_health_v1.Health_Watch_FullMethodName: {isEssential: true},

	reflectionv1.ServerReflection_ServerReflectionInfo_FullMethodName:      {},
	reflectionv1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: {},
}

// takeTurn waits until the server may work on a request of some size. The caller must call end.
func (s *Server) takeTurn(ctx context.Context, r route, size int) (end func(), err error) {
	if r.isEssential && size <= limit.SmallBytes {
		return func() {}, nil
	}
	queue := s.limits.Solving
	if r.isJudged {
		queue = s.limits.Judging
	}
	end, err = limit.From(ctx).TakeTurn(ctx, queue, size)
	return end, statusOf(err)
}

// unpackedSize returns the size of a gzipped request if that is small, and otherwise the most that it may be.
func unpackedSize(packed wire.Message) int {
	if packed.Data.Len() > limit.SmallBytes {
		return wire.MaxMessage
	}
	unpacked, err := packed.Unpack(limit.SmallBytes)
	if err != nil {
		return wire.MaxMessage
	}
	defer unpacked.Data.Free()
	return unpacked.Data.Len()
}
