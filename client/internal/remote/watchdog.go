package remote

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/candyring/candyring/internal/socket"
)

const (
	// silenceTimeout is how long a server may give no sign of life while a call waits for it.
	silenceTimeout = 20 * time.Second
	checkInterval  = time.Second
	// redialTime is how soon a connection must follow one that was dropped, to count as its successor.
	redialTime = 3 * time.Second
)

var errSilent = errors.New("the server is connected, but does not answer")

type dialer = func(ctx context.Context, addr string) (net.Conn, error)

// A watchdog closes the connections on which bytes have stopped moving.
type watchdog struct {
	dialer dialer

	mu      sync.Mutex
	dropped *watchedConn // the latest
}

func newWatchdog(d dialer) *watchdog {
	if d == nil {
		d = dial
	}
	return &watchdog{dialer: d}
}

type watchedConn struct {
	net.Conn
	addr      string
	meter     socket.Meter
	timeout   time.Duration
	droppedAt atomic.Pointer[time.Time]
	stop      context.CancelFunc

	calls atomic.Int64 // that are open
	// isAwaited says that a call has begun since the last sign of life. Its deadline may have ended it already.
	isAwaited atomic.Bool
}

// LocalAddr carries the connection to the stats handler, which counts its calls.
func (c *watchedConn) LocalAddr() net.Addr { return watchedAddr{c.Conn.LocalAddr(), c} }

type watchedAddr struct {
	net.Addr
	conn *watchedConn
}

func (w *watchdog) dial(ctx context.Context, addr string) (net.Conn, error) {
	raw, err := w.dialer(ctx, addr)
	if err != nil {
		return nil, err
	}
	c := &watchedConn{addr: addr, timeout: silenceTimeout}
	c.Conn = c.meter.WrapDialled(raw)
	// If we have just dropped a silent connection to this address, double the timeout. The server accepts
	// connections, so it was probably alive, and a buffer in the network hid its slow progress.
	w.mu.Lock()
	if last := w.dropped; last != nil && last.addr == addr && time.Since(*last.droppedAt.Load()) < redialTime {
		c.timeout = 2 * last.timeout
	}
	w.mu.Unlock()
	ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	go w.watch(ctx, c) // It ends when gRPC closes the connection.
	return c, nil
}

func (w *watchdog) watch(ctx context.Context, c *watchedConn) {
	var seen int64
	var silence time.Duration
	for checks := time.Tick(checkInterval); silence < c.timeout; {
		select {
		case <-checks:
		case <-ctx.Done():
			return
		}
		if signs := c.meter.SignsOfLife(); signs > seen {
			seen = signs
			silence = 0
			c.isAwaited.Store(false)
		} else if c.calls.Load() > 0 || c.isAwaited.Load() {
			silence += checkInterval
		}
	}
	c.droppedAt.Store(new(time.Now()))
	w.mu.Lock()
	w.dropped = c
	w.mu.Unlock()
	_ = c.Close()
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err != nil && c.droppedAt.Load() != nil {
		err = errSilent
	}
	return n, err
}

func (c *watchedConn) Close() error {
	c.stop()
	return c.Conn.Close()
}
