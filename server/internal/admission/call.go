package admission

import (
	"context"
	"sync"
)

// A Call keeps a call's seats until its responses have left the process. That can be long
// after its handler has returned, because a transport keeps what the caller does not read.
type Call struct {
	Caller *Caller

	mu        sync.Mutex
	seats     []*Seat // the call's own, and one for each request beyond the first
	receiving int     // 1 while a request may be arriving
	working   int     // requests whose responses are being made
	unread    int     // responses that have not left the process
	evictIdle func()
	closed    bool
	unwatch   func() bool
	changed   chan struct{}
}

// Open is Enter for a call. The caller must Close the call.
func (r *Room) Open(ctx context.Context, caller *Caller) (*Call, error) {
	seat, err := r.Enter(ctx, caller)
	if err != nil {
		return nil, err
	}
	return &Call{Caller: caller, seats: []*Seat{seat}, changed: make(chan struct{}, 1)}, nil
}

// Stall is Seat.Stall for a call that has no unread response.
func (c *Call) Stall(evict func()) {
	c.update(func() { c.evictIdle = evict })
}

// Reserve waits until a stream may receive another request. A stream may always have one, so others
// cannot starve it. It may have up to depth while further has seats for them. If the stream
// then has nothing to do for too long, evictIdle may be called.
func (c *Call) Reserve(ctx context.Context, further *Room, depth int, evictIdle func()) error {
	for {
		var seat *Seat
		if held := c.held(); held > 0 && held < depth {
			seat, _ = further.Enter(ctx, c.Caller)
		}
		reserved := false
		c.update(func() {
			if seat != nil {
				c.seats = append(c.seats, seat)
			}
			reserved = len(c.seats) > c.working+c.unread
			if reserved {
				c.receiving = 1
				c.evictIdle = evictIdle
			}
		})
		if reserved {
			return nil
		}
		select {
		case <-c.changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *Call) held() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.working + c.unread
}

// Received says that the request for which Reserve made room has come.
func (c *Call) Received() {
	c.update(func() {
		c.receiving = 0
		c.working++
	})
}

// Sending says that a response is being given to the transport.
func (c *Call) Sending() {
	c.update(func() {
		c.working = max(0, c.working-1)
		c.unread++
	})
}

// Sent says that the transport has written or dropped a response.
func (c *Call) Sent() {
	c.update(func() { c.unread-- })
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Close says that the call's handler has returned.
func (c *Call) Close() {
	c.update(func() {
		c.closed = true
		if c.unread > 0 {
			c.unwatch = context.AfterFunc(c.Caller.Gone, func() { c.update(func() {}) })
		}
	})
}

// update makes a change. Then it gives up the seats that are no longer needed, and marks the others.
func (c *Call) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	for len(c.seats) > c.needed() {
		last := len(c.seats) - 1
		c.seats[last].Leave()
		c.seats = c.seats[:last]
	}
	if len(c.seats) == 0 && c.unwatch != nil {
		c.unwatch()
	}
	var evict func()
	if c.unread > 0 {
		// Any gentler way would have to wait behind the unread responses.
		evict = c.Caller.Disconnect
	} else if c.working == 0 {
		evict = c.evictIdle
	}
	for _, seat := range c.seats {
		seat.Stall(evict)
	}
}

func (c *Call) needed() int {
	switch {
	case !c.closed:
		return max(1, c.receiving+c.working+c.unread)
	case c.Caller.Gone.Err() == nil:
		return c.unread
	}
	return 0
}
