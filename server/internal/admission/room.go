package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// A Room has a number of seats, and a line for them. Its exported fields must not change once it is in use.
type Room struct {
	What  string // what sits in it, in the plural
	Seats int
	Line  int           // how many may wait for a seat
	Wait  time.Duration // how long they may wait

	// A seat can be evicted when it has been stalled for Patience,
	// and Grace has passed since its caller came to the room.
	Patience, Grace time.Duration

	mu     sync.Mutex
	seated map[*Seat]struct{}
	line   []*Seat // in order of arrival
}

// A FullError says that a room had no seat. It is worth coming back.
type FullError struct{ room *Room }

func (e FullError) Error() string {
	return fmt.Sprintf("the server is at its cap of %d %s; try again", e.room.Seats, e.room.What)
}

// Enter waits for a seat, which the caller must Leave. Its error is a FullError, or the cause of ctx's end.
func (r *Room) Enter(ctx context.Context, caller *Caller) (*Seat, error) {
	seat := &Seat{room: r, caller: caller, standing: caller.standingIn(r), arrived: time.Now()}
	waiting := r.join(seat)
	if waiting {
		if err := r.await(ctx, seat); err != nil {
			return nil, err
		}
	}
	caller.countSeats(+1)
	return seat, nil
}

// Taken returns the number of seats that are taken.
func (r *Room) Taken() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.seated)
}

// Waiting returns the length of the line.
func (r *Room) Waiting() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.line)
}

// join seats a newcomer, or puts it in the line and returns true.
func (r *Room) join(seat *Seat) (waiting bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.seated) < r.Seats {
		r.seat(seat)
		return false
	}
	seat.called = make(chan struct{})
	seat.standing.waiting++
	r.line = append(r.line, seat)
	if len(r.line) > r.Line {
		r.call(r.leastDeserving())
	}
	return true
}

// leastDeserving returns the newest entry of the caller with the most entries in the line.
// Among equals, that is the caller whose turn would come last.
func (r *Room) leastDeserving() *Seat {
	return slices.MaxFunc(r.line, func(a, b *Seat) int {
		return cmp.Or(
			cmp.Compare(a.standing.waiting, b.standing.waiting), byTurn(a, b), a.arrived.Compare(b.arrived))
	})
}

func byTurn(a, b *Seat) int { return a.standing.served.Compare(b.standing.served) }

func (r *Room) seat(seat *Seat) {
	if r.seated == nil {
		r.seated = map[*Seat]struct{}{}
	}
	r.seated[seat] = struct{}{}
	seat.standing.served = time.Now()
}

// call takes an entry out of the line and wakes it, whether it has been seated or not.
func (r *Room) call(seat *Seat) {
	if i := slices.Index(r.line, seat); i >= 0 {
		r.line = slices.Delete(r.line, i, i+1)
		seat.standing.waiting--
		close(seat.called)
	}
}

// await waits in the line. It is the callers in the line who look for stalled seats,
// so a room that nobody waits for evicts nobody, and runs no timer.
func (r *Room) await(ctx context.Context, seat *Seat) error {
	timeout := time.After(r.Wait)
	looks := time.Tick(r.Patience / 2)
	for {
		r.evictFor(seat)
		select {
		case <-looks:
			continue
		case <-seat.called:
		case <-timeout:
		case <-ctx.Done():
		}
		r.mu.Lock()
		r.call(seat)
		_, seated := r.seated[seat]
		r.mu.Unlock()
		if seated {
			return nil
		}
		return cmp.Or(context.Cause(ctx), error(FullError{r}))
	}
}

// evictFor evicts the seat that is most overdue, unless enough seats are already being given up.
func (r *Room) evictFor(newcomer *Seat) {
	r.mu.Lock()
	var overdue *Seat
	leaving := 0
	earliest := time.Now()
	for seat := range r.seated {
		if seat.evicted {
			leaving++
		} else if seat.evict != nil && !seat.due.After(earliest) {
			overdue = seat
			earliest = seat.due
		}
	}
	_, seated := r.seated[newcomer]
	if seated || overdue == nil || leaving >= max(1, len(r.line)) {
		r.mu.Unlock()
		return
	}
	overdue.evicted = true
	evict := overdue.evict
	r.mu.Unlock()
	evict()
}
