package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/internal/wire"
)

const (
	// connectTimeout is how long to keep trying if no server has ever been reached.
	// It is short, because the address or the certificates may be wrong.
	connectTimeout = 3 * time.Second
	// answerTimeout is how long to keep trying after that, while no answer comes.
	// It is long enough for a restart.
	answerTimeout = 20 * time.Second

	// minAttempts is needed because one attempt on a frozen replica can use up most of the time-out.
	minAttempts = 4
	maxAttempts = 100
	firstPause  = 20 * time.Millisecond
	maxPause    = time.Second
)

// An attempt makes one call.
type attempt func(ctx context.Context) error

// retry calls try until it succeeds, fails with an error that is not retryable, or runs out of time.
// It never runs out of time while a server says that it is full.
func (c *Conn) retry(ctx context.Context, try attempt) error {
	start := time.Now()
	pause := firstPause
	failures := 0
	for {
		retryable, err := c.tryOnce(ctx, try)
		if !retryable {
			return err
		}
		failures++
		asked, full := wire.RetryDelay(err)
		if full {
			failures = 0
			c.heard()
			c.OnFull()
		}
		if failures >= maxAttempts || failures >= minAttempts && c.timedOut(start) {
			return fmt.Errorf("gave up after %d attempts: %w", failures, err)
		}
		select {
		case <-time.After(max(asked, pause/2) + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		pause = min(2*pause, maxPause)
	}
}

// heard notes that a server has answered a call, or has said that it is full.
func (c *Conn) heard() {
	c.reached.Store(true)
	c.lastHeard.Store(new(time.Now()))
}

// timedOut reports whether too long has passed since start, or since any call heard from a server.
func (c *Conn) timedOut(start time.Time) bool {
	if heard := c.lastHeard.Load(); heard != nil && heard.After(start) {
		start = *heard
	}
	if c.reached.Load() {
		return time.Since(start) >= answerTimeout
	}
	return time.Since(start) >= connectTimeout
}

// tryOnce sets no time-out. A call may take any time while its connection is alive: see watchdog.go.
func (c *Conn) tryOnce(ctx context.Context, try attempt) (retryable bool, err error) {
	ctx, progress := watchProgress(ctx)
	err = try(ctx)
	if deadline, ok := ctx.Deadline(); ok && err != nil && time.Until(deadline) <= 0 {
		<-ctx.Done() // gRPC can see the deadline pass a moment before the context does.
	}
	switch {
	case err == nil:
		c.heard()
		return false, nil
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case status.Code(err) == codes.DeadlineExceeded: // The server saw the deadline pass before we did.
		return false, context.DeadlineExceeded
	}
	return !c.isClosed.Load() && (status.Code(err) == codes.Unavailable || progress.wasCut(err)), err
}

// A progress says how far a call got. It tells an error that a server sent from one that gRPC made up.
type progress struct {
	started, endedByServer atomic.Bool
	conn                   atomic.Pointer[watchedConn] // that carries it, or nil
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
	switch event := event.(type) {
	case *stats.OutHeader:
		p.started.Store(true)
		if addr, isWatched := event.LocalAddr.(watchedAddr); isWatched {
			addr.conn.calls.Add(1)
			addr.conn.isAwaited.Store(true)
			p.conn.Store(addr.conn)
		}
	case *stats.End:
		if conn := p.conn.Swap(nil); conn != nil {
			conn.calls.Add(-1)
		}
	case *stats.InTrailer:
		p.endedByServer.Store(true)
	}
}

func (progressHandler) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (progressHandler) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (progressHandler) HandleConn(context.Context, stats.ConnStats)                       {}
