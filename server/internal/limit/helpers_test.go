package limit

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/candyring/candyring/internal/fixture"
)

// A rig is limits in fake time, on a heap that holds just what its callers say.
type rig struct {
	*Limits
	t           *testing.T
	live        atomic.Int64
	garbage     atomic.Int64
	collections atomic.Int64

	mu       sync.Mutex
	refusals map[Cap]int
}

func with(t *testing.T, cfg Config, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, refusals: map[Cap]int{}}
		cfg.Workers = 2
		cfg.OnRefusal = func(err FullError) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.refusals[err.Cap]++
		}
		r.Limits = New(cfg)
		r.Heap = Heap{
			Size: func() int64 { return r.live.Load() + r.garbage.Load() },
			Collect: func() {
				r.garbage.Store(0)
				r.collections.Add(1)
			},
		}
		defer r.Close()
		// The sweeper keeps fake time going, so the bubble would not see that a test is stuck.
		defer time.AfterFunc(48*time.Hour, func() { panic(t.Name() + " is stuck") }).Stop()
		test(t, r)
	})
}

func (r *rig) refused(reached Cap) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refusals[reached]
}

// hold takes some memory until ctx ends.
func (r *rig) hold(ctx context.Context, bytes int64) {
	r.live.Add(bytes)
	context.AfterFunc(ctx, func() { r.live.Add(-bytes) })
}

// connect opens a connection, a moment after the last one.
func (r *rig) connect() *Conn {
	time.Sleep(time.Microsecond)
	conn := fixture.Must(r.Accept(r.t.Context()))(r.t)
	r.hold(conn.Closed, connBytes)
	return conn
}

// A caller is a call that waits for a request. As a handler does, it ends when its context does.
type caller struct {
	*Call
	r   *rig
	ctx context.Context //nolint:containedctx // It is the call's.
}

func (r *rig) call(conn *Conn, isEssential bool) caller {
	time.Sleep(time.Microsecond)
	ctx, call := conn.Open(r.t.Context(), isEssential)
	call.Receiving()
	context.AfterFunc(ctx, call.End)
	return caller{call, r, ctx}
}

// upload opens a call on a connection of its own, which sends some bytes.
func (r *rig) upload(bytes int) caller {
	c := r.call(r.connect(), false)
	c.send(bytes)
	return c
}

func (r *rig) uploads(n, bytes int) (calls []caller) {
	for range n {
		calls = append(calls, r.upload(bytes))
	}
	return calls
}

var filler = strings.Repeat("x", 16*mib)

func move(conn *Conn, bytes int) { _, _ = conn.Meter.Write(io.Discard, []byte(filler[:bytes])) }

// send passes no gate, so that a test can fill the memory at one stroke.
func (c caller) send(bytes int) {
	move(c.conn, bytes)
	c.r.hold(c.ctx, int64(bytes))
}

// goSlowly sends 32 KB a second through the gates, and returns how much of that has passed.
func (c caller) goSlowly() *atomic.Int64 {
	sent := new(atomic.Int64)
	go func() {
		for c.ctx.Err() == nil && c.conn.AfterRead(8000) == nil {
			c.send(8000)
			sent.Add(8000)
			select {
			case <-time.After(time.Second / 4):
			case <-c.ctx.Done():
			}
		}
	}()
	return sent
}

func (c caller) wasRefused() bool {
	_, isFull := errors.AsType[FullError](context.Cause(c.ctx))
	return isFull
}

// picture has an x for each call that was told to come back, and a dot for each other.
func picture(calls []caller) (text string) {
	synctest.Wait()
	for _, call := range calls {
		text += map[bool]string{true: "x", false: "."}[call.wasRefused()]
	}
	return text
}

func countClosed(conns []*Conn) (closed int) {
	for _, conn := range conns {
		if conn.Closed.Err() != nil {
			closed++
		}
	}
	return closed
}

// passes starts a wait, and returns whether that has ended.
func passes(wait func()) func() bool {
	var done atomic.Bool
	go func() {
		wait()
		done.Store(true)
	}()
	return func() bool {
		synctest.Wait()
		return done.Load()
	}
}

// pauseReclaiming makes memory short, until resume is called.
func (r *rig) pauseReclaiming(inUse int64) (resume func()) {
	collecting := make(chan struct{})
	r.Heap.Collect = func() {
		<-collecting
		r.garbage.Store(0)
	}
	r.garbage.Store(inUse)
	r.take(measureBytes)
	return sync.OnceFunc(func() { close(collecting) })
}
