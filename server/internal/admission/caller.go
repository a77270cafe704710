package admission

import (
	"context"
	"sync"
	"time"
)

// A Caller is one connection. Seats are shared fairly among callers, however many calls each makes.
type Caller struct {
	// Gone ends when the caller has been disconnected.
	Gone context.Context //nolint:containedctx // It belongs to no call.
	// Disconnect closes the connection, and gives up its seat. It may be called more than once.
	Disconnect func()

	mu        sync.Mutex
	standings map[*Room]*standing
	own       *Seat // in the room for connections
	seats     int   // in other rooms
}

// A standing is what a room knows of a caller. The room's lock guards it. It outlasts the
// caller's calls, so a caller that is turned away and comes back has not lost its turn.
type standing struct {
	served  time.Time // when it last got a seat, or first asked for one
	waiting int       // its entries in the line
}

// Connect waits for a seat for a new connection, which hangUp closes.
// The connection counts as stalled whenever it has no seat in another room.
func (r *Room) Connect(ctx context.Context, hangUp func()) (*Caller, error) {
	own, err := r.Enter(ctx, new(Caller))
	if err != nil {
		return nil, err
	}
	caller := NewCaller(func() {
		hangUp()
		own.Leave()
	})
	caller.own = own
	own.Stall(caller.Disconnect)
	return caller, nil
}

// NewCaller returns a caller that has no seat for its connection, because that is somebody else's to cap.
func NewCaller(hangUp func()) *Caller {
	gone, markGone := context.WithCancel(context.Background())
	disconnect := sync.OnceFunc(func() {
		hangUp()
		markGone()
	})
	return &Caller{Gone: gone, Disconnect: disconnect}
}

func (c *Caller) standingIn(r *Room) *standing {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.standings == nil {
		c.standings = map[*Room]*standing{}
	}
	if c.standings[r] == nil {
		c.standings[r] = &standing{served: time.Now()}
	}
	return c.standings[r]
}

func (c *Caller) countSeats(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wasIdle := c.seats == 0
	c.seats += change
	switch {
	case c.own == nil:
	case wasIdle:
		c.own.Stall(nil)
	case c.seats == 0:
		c.own.Stall(c.Disconnect)
	}
}
