package remote

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
)

// A progress says how far a call got. It tells an error that a server sent from one that gRPC made up.
type progress struct {
	started, endedByServer atomic.Bool
}

type progressKey struct{}

// watchProgress returns a context for one call, and the progress of that call.
func watchProgress(ctx context.Context) (context.Context, *progress) {
	p := new(progress)
	return context.WithValue(ctx, progressKey{}, p), p
}

// wasCut reports whether the call's stream was reset, or ended with no status.
// A proxy does that when it loses its server, and gRPC does not call it UNAVAILABLE.
func (p *progress) wasCut(err error) bool {
	code := status.Code(err)
	return p.started.Load() && !p.endedByServer.Load() && (code == codes.Internal || code == codes.Canceled)
}

// progressHandler is the stats.Handler that fills in each call's progress.
type progressHandler struct{}

func (progressHandler) HandleRPC(ctx context.Context, event stats.RPCStats) {
	p, watched := ctx.Value(progressKey{}).(*progress)
	if !watched {
		return
	}
	switch event.(type) {
	case *stats.OutHeader:
		p.started.Store(true)
	case *stats.InTrailer:
		p.endedByServer.Store(true)
	}
}

func (progressHandler) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (progressHandler) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (progressHandler) HandleConn(context.Context, stats.ConnStats)                       {}
