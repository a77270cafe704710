package limit

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/candyring/candyring/internal/socket"
)

const (
	// SilenceTimeout is how long a connection may give no sign of life.
	SilenceTimeout = 10 * time.Minute
	// progressBytes is what a connection must move to show progress. Pings are too little.
	progressBytes = 8 * kib
	// yieldBytes take about 0.1 ms to read.
	yieldBytes    = 512 * kib
	sweepInterval = time.Second
	maxPaused     = 16
)

// A Conn is one caller's connection.
type Conn struct {
	Meter  socket.Meter
	Opened time.Time
	// Closed ends when the connection is to be closed, or has been.
	Closed context.Context //nolint:containedctx // It belongs to no call.
	// IsPinged says that the transport pings the caller, and closes the connection itself if no answer comes.
	IsPinged atomic.Bool
	// IsDiscarding says that all that is read from now on is thrown away, and so takes no memory.
	IsDiscarding atomic.Bool

	limits     *Limits
	markClosed context.CancelFunc
	revoked    chan struct{} // has a value after a call was revoked
	lastRead   atomic.Int64  // bytes
	unyielded  atomic.Int64  // bytes that were read since other goroutines got to run
	paused     atomic.Int64  // its goroutines that may be waiting at a gate

	mu             sync.Mutex
	calls          map[*Call]struct{}
	isUsed         bool
	progress, life clock
	active         time.Time // when it last made progress, or a call did anything
}

// A clock knows when a count last grew by enough.
type clock struct {
	count int64
	last  time.Time
}

func (c *clock) observe(now time.Time, count, enough int64) {
	if count-c.count >= enough {
		*c = clock{count, now}
	}
}

// Accept waits until there is room for a new connection, and returns that as Track does.
// Its error is the cause of ctx's end.
func (l *Limits) Accept(ctx context.Context) (*Conn, error) {
	// A few connections never wait, since any of them may bring a health check.
	if int64(l.Connections())*connBytes > l.memory.high/2 {
		l.yield()
		if err := l.takeLarge(ctx, nil, connBytes, 0); err != nil {
			return nil, err
		}
	}
	if l.Connections() >= l.MaxConnections {
		// A snapshot for each new connection would be slow, so a hundredth are closed at once.
		idlest, _ := l.awaitIdlest(Connections)
		l.closeFirst(l.MaxConnections/100+1, idlest, Connections)
	}
	return l.Track(ctx), nil
}

// yield now and then lets new connections and calls run, since only then do they take their memory.
func (l *Limits) yield() {
	if l.started.Add(1)%64 == 0 {
		runtime.Gosched()
	}
}

// Track returns a connection that lasts until it is closed, or ctx ends.
func (l *Limits) Track(ctx context.Context) *Conn {
	now := time.Now()
	c := &Conn{Opened: now, limits: l, revoked: make(chan struct{}, 1), calls: map[*Call]struct{}{}}
	c.active = now
	c.life.last = now
	c.Closed, c.markClosed = context.WithCancel(ctx)

	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[c] = struct{}{}
	if l.sweeper == nil {
		l.sweeper = time.AfterFunc(sweepInterval, l.sweep)
	}
	context.AfterFunc(c.Closed, c.Close)
	return c
}

// Close ends the connection, and cancels its calls.
func (c *Conn) Close() { c.close(context.Canceled) }

func (c *Conn) close(cause error) {
	c.mu.Lock()
	for call := range c.calls {
		call.cancel(cause)
		call.gone = nil // Whoever waits for that sees Closed.
	}
	c.markClosed()
	c.mu.Unlock()

	l := c.limits
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, c)
}

// AfterRead counts some bytes that were read, and waits until there is memory for them.
// It returns early if one of the connection's calls is revoked, since that may be the reader.
func (c *Conn) AfterRead(bytes int) error { return c.waitForMemory(c.Closed, c.revoked, bytes) }

func (c *Conn) waitForMemory(ctx context.Context, interrupt <-chan struct{}, bytes int) error {
	if bytes == 0 {
		return nil
	}
	c.lastRead.Store(int64(bytes))
	c.paused.Add(1)
	defer c.paused.Add(-1)
	if bytes <= smallRead {
		return c.limits.takeSmall(ctx, interrupt, bytes, int64(bytes))
	}
	if c.unyielded.Add(int64(bytes)) >= yieldBytes {
		c.unyielded.Store(0)
		runtime.Gosched() // A fast caller would otherwise keep a core for 10 ms at a time.
	}
	if c.IsDiscarding.Load() {
		return nil
	}
	return c.limits.takeLarge(ctx, interrupt, bytes, c.Opened.UnixNano())
}

// BeforeCall waits until there is memory for another call. The connection's
// reader should call it too, since one read can start thousands of calls.
func (c *Conn) BeforeCall() error {
	c.limits.yield()
	c.paused.Add(1)
	defer c.paused.Add(-1)
	return c.limits.takeSmall(c.Closed, nil, callBytes, c.lastRead.Load())
}

// AdmitCall is BeforeCall for a transport that goes on reading while its calls wait.
// It refuses a call if many of the connection's are waiting already.
func (c *Conn) AdmitCall() error {
	if c.paused.Load() >= maxPaused && c.limits.memory.small.isClosed.Load() {
		return c.limits.refuse(Memory)
	}
	return c.BeforeCall()
}

// IsUsed reports whether the connection has carried a call.
func (c *Conn) IsUsed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.isUsed
}

// Connections returns the number of connections that are open.
func (l *Limits) Connections() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns)
}

func (l *Limits) connections() []*Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.conns))
}

// observe updates when the connection was last active. It is active while the server works on one of its
// calls, or has paused a small read. A paused large read counts as idle, so that a flood can be shed.
// The caller must hold the connection's lock.
func (c *Conn) observe(now time.Time) {
	c.progress.observe(now, c.Meter.Bytes(), progressBytes)
	c.life.observe(now, c.Meter.SignsOfLife(), 1)
	waitsForServer := c.paused.Load() > 0 && c.lastRead.Load() <= smallRead
	for call := range c.calls {
		waitsForServer = waitsForServer || call.working > 0 && call.sending == 0
	}
	if waitsForServer {
		c.active = now
		c.life.last = now
	}
	latest := c.progress.last
	if !c.isUsed {
		latest = c.life.last // Each step of a handshake counts.
	}
	if latest.After(c.active) {
		c.active = latest
	}
}

// sweep keeps the clocks and the sizes up to date, and closes the connections that are silent.
func (l *Limits) sweep() {
	now := time.Now()
	isPlentiful := l.Heap.Size() < l.memory.low/2
	for _, c := range l.connections() {
		c.mu.Lock()
		c.observe(now)
		for call := range c.calls {
			if isPlentiful {
				call.resetSize()
			}
		}
		silence := now.Sub(c.life.last)
		c.mu.Unlock()
		if silence >= SilenceTimeout && !c.IsPinged.Load() {
			c.Close()
		}
	}
	l.take(measureBytes) // An embedder may have taken memory.

	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.conns) == 0 {
		l.sweeper = nil
		return
	}
	l.sweeper.Reset(sweepInterval)
}
