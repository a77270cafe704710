package admission

import (
	"slices"
	"time"
)

// A Seat is a place in a room. The room's lock guards it.
type Seat struct {
	room     *Room
	caller   *Caller
	standing *standing
	arrived  time.Time
	called   chan struct{} // closed when it leaves the line

	evict   func()    // nil unless it is stalled
	due     time.Time // from when evict may be called
	evicted bool
}

// Stall says that from now on the server waits for the caller. If that takes too long,
// and another caller needs the seat, evict is called. It must make the holder Leave soon.
// A nil evict says that the wait is over.
func (s *Seat) Stall(evict func()) {
	r := s.room
	r.mu.Lock()
	defer r.mu.Unlock()
	s.evict = evict
	s.evicted = false
	s.due = time.Now().Add(max(r.Patience, r.Grace-time.Since(s.arrived)))
}

// Leave gives the seat to the caller in the line who has gone longest without one. Call it only once.
func (s *Seat) Leave() {
	r := s.room
	r.mu.Lock()
	delete(r.seated, s)
	if len(r.line) > 0 {
		next := slices.MinFunc(r.line, byTurn)
		r.seat(next)
		r.call(next)
	}
	r.mu.Unlock()
	s.caller.countSeats(-1)
}
