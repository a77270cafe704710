package limit

import (
	"context"
	"time"
)

// streamWait is how long a stream waits for another to end, if the server is at its cap.
const streamWait = time.Second

// A Call is a gRPC call or an HTTP request. The server tells it who is waiting for whom,
// so that it is known when the caller has stalled. Its connection's lock guards it.
type Call struct {
	conn        *Conn
	cancel      context.CancelCauseFunc
	opened      time.Time
	isEssential bool

	// These tell its size: see snapshot.go.
	bytes          int64 // that are known to be its own
	movedBefore    int64 // by its connection
	hasLastRequest bool
	wasLarge       bool

	receiving, working, sending int
	waitsIn                     *Queue // or nil
	hasEnded, isRevoked         bool
	gone                        chan struct{} // if not nil, it is closed when the call holds nothing more
}

type callKey struct{}

// Open starts a call, which the caller must End. The context also ends if the
// connection is closed, or if the call is revoked, with a FullError as its cause.
// An essential call is one that must be answered whatever else is going on, if it is small.
func (c *Conn) Open(ctx context.Context, isEssential bool) (context.Context, *Call) {
	call := &Call{conn: c, opened: time.Now(), isEssential: isEssential, movedBefore: c.Meter.Bytes()}
	ctx, call.cancel = context.WithCancelCause(context.WithValue(ctx, callKey{}, call))
	call.update(func() {
		c.calls[call] = struct{}{}
		c.isUsed = true
		if c.Closed.Err() != nil {
			call.cancel(context.Canceled)
		}
	})
	return ctx, call
}

// From returns the call of a context that Open gave.
func From(ctx context.Context) *Call { return ctx.Value(callKey{}).(*Call) }

// End cancels the call's context. The call still counts until nothing of it is being sent.
func (c *Call) End() {
	c.update(func() {
		c.hasEnded = true
		c.cancel(nil)
		// Drop our reference to the context. If gRPC discards a response, we learn of that only when the
		// garbage collector frees it, so this call must not keep the response reachable.
		c.cancel = func(error) {}
	})
}

// update changes the call's state, which shows that its connection is not idle.
func (c *Call) update(change func()) {
	c.conn.mu.Lock()
	defer c.conn.mu.Unlock()
	change()
	c.conn.active = time.Now()
	if c.hasEnded && c.sending == 0 {
		delete(c.conn.calls, c)
		if c.gone != nil {
			close(c.gone)
			c.gone = nil
		}
	}
}

func (c *Call) count(counter *int) (done func()) {
	c.update(func() { *counter++ })
	return func() { c.update(func() { *counter-- }) }
}

// Receiving says that the server waits for the caller to send, until done is called.
func (c *Call) Receiving() (done func()) { return c.count(&c.receiving) }

// Sending says that the server waits for the caller to read, until done is called. That
// can be long after the call's handler has returned, because a transport keeps what is unread.
func (c *Call) Sending() (done func()) { return c.count(&c.sending) }

// ReceivedLast says that no request will follow this one, which has so many bytes.
func (c *Call) ReceivedLast(bytes int) {
	c.update(func() {
		c.hasLastRequest = true
		c.bytes += int64(bytes)
	})
}

// Received says how much of a body has been read so far. HTTP/2 may have moved it before the call was opened.
func (c *Call) Received(bytes int64) {
	c.update(func() { c.wasLarge = c.wasLarge || bytes > SmallBytes })
}

// Allocated counts bytes that did not come from the connection, such as a response.
func (c *Call) Allocated(bytes int) {
	c.update(func() { c.bytes += int64(bytes) })
	c.conn.limits.take(bytes)
}

// AfterRead is the connection's AfterRead, for bytes that are known to be this call's.
func (c *Call) AfterRead(ctx context.Context, bytes int) error {
	return c.conn.waitForMemory(ctx, nil, bytes)
}

// TakeTurn waits until the server may work on a request of some size. The caller
// must call end before it waits for the network. The error is the cause of ctx's end.
func (c *Call) TakeTurn(ctx context.Context, q *Queue, size int) (end func(), err error) {
	limiter := q.Large
	if size <= SmallBytes {
		limiter = q.Small
	}
	done := c.count(&c.working)
	c.update(func() { c.waitsIn = q })
	release, err := limiter.Acquire(ctx, size)
	c.update(func() { c.waitsIn = nil })
	if err != nil {
		done()
		return nil, err
	}
	end = func() {
		release()
		done()
	}
	if size <= SmallBytes {
		err = c.conn.limits.takeSmall(ctx, nil, size, int64(size))
	} else {
		err = c.conn.limits.takeLarge(ctx, nil, size, 0)
	}
	if err != nil {
		end()
		return nil, err
	}
	return end, nil
}

// AdmitStream counts the call against MaxStreams, until release is called.
func (c *Call) AdmitStream(ctx context.Context) (release func(), err error) {
	l := c.conn.limits
	if l.memory.refusesStreams.Load() {
		return nil, l.refuse(Memory)
	}
	waiting, cancel := context.WithTimeout(ctx, streamWait)
	defer cancel()
	release, err = l.Streams.Acquire(waiting, 1)
	if err != nil && ctx.Err() == nil {
		return nil, l.refuse(Streams)
	}
	return release, err
}
