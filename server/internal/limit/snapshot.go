package limit

import "time"

const (
	// stallTimeout is how long a connection may make no progress while the server waits for it.
	// A caller that reads 32 KB a second shows none for up to 4.2 s, while its own buffer drains.
	stallTimeout = 8 * time.Second
	// maxCallBytes is about the most that one call holds, however much it has moved.
	maxCallBytes = 16 * mib
	// essentialTime is how long an essential call has to show that it is small.
	essentialTime = time.Second
)

// A connState is a connection, as it was at a snapshot.
type connState struct {
	*Conn
	idle   time.Duration
	calls  int
	size   int64 // with its calls
	isUsed bool
	isBusy bool // it has made progress lately, or has a large call that has not stalled
}

// A callState is a large call, as it was at a snapshot.
type callState struct {
	*Call
	size       int64 // the most that it may have taken since memory was plentiful
	isStalled  bool
	mayBeSmall bool // it is a new essential call, which may look large only because its connection is busy
}

// snapshot returns every connection, and the large calls.
func (l *Limits) snapshot() (conns []connState, large []callState) {
	now := time.Now()
	for _, c := range l.connections() {
		c.mu.Lock()
		c.observe(now)
		conn := connState{
			Conn:   c,
			idle:   now.Sub(c.active),
			calls:  len(c.calls),
			size:   connBytes,
			isUsed: c.isUsed,
			isBusy: now.Sub(c.progress.last) < stallTimeout,
		}
		for call := range c.calls {
			waitsForCaller := call.sending > 0 || call.receiving > 0 && call.working == 0
			state := callState{
				Call:       call,
				size:       callBytes + min(call.bytes+call.moved()/int64(conn.calls), maxCallBytes),
				isStalled:  waitsForCaller && conn.idle >= stallTimeout && c.paused.Load() == 0,
				mayBeSmall: call.isEssential && call.bytes <= SmallBytes && now.Sub(call.opened) < essentialTime,
			}
			conn.size += state.size
			if call.isLarge() && (!call.isRevoked || call.sending > 0) {
				large = append(large, state)
				conn.isBusy = conn.isBusy || !state.isStalled
			}
		}
		c.mu.Unlock()
		conns = append(conns, conn)
	}
	return conns, large
}

// moved returns the bytes of the connection that may be the call's. A transport does not tell whose they are.
func (c *Call) moved() int64 {
	if c.hasLastRequest {
		return 0
	}
	return c.conn.Meter.Bytes() - c.movedBefore
}

func (c *Call) isLarge() bool { return c.wasLarge || c.bytes+c.moved() > SmallBytes }

// resetSize is called while memory is plentiful. What a call holds then is not the cause of a later shortage.
func (c *Call) resetSize() {
	c.wasLarge = c.isLarge()
	c.bytes = 0
	c.movedBefore = c.conn.Meter.Bytes()
}
