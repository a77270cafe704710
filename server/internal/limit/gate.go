package limit

import (
	"context"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
)

// A gate pauses goroutines that are about to take memory. The zero value is open.
//
// When it opens, it wakes the waiter with the lowest rank, who then wakes the next. If
// all woke at once, they would all take their memory before the gate could close again.
type gate struct {
	isClosed atomic.Bool

	mu      sync.Mutex
	waiters []*waiter // sorted by rank, and then by arrival
}

type waiter struct {
	rank    int64
	woken   chan struct{}
	hasLeft atomic.Bool // Taking it out of the list would be slow when thousands leave.
}

func (g *gate) close() { g.isClosed.Store(true) }

func (g *gate) open() {
	g.isClosed.Store(false)
	g.wakeNext()
}

// pass waits until the gate is open, or interrupt has a value. It calls take before,
// and again after a wait, since take may close the gate. Its error is the cause of ctx's end.
func (g *gate) pass(ctx context.Context, interrupt <-chan struct{}, rank int64, take func()) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	take()
	w := g.enqueue(rank)
	if w == nil {
		return nil
	}
	defer g.wakeNext()
	defer w.hasLeft.Store(true)
	select {
	case <-w.woken:
	case <-interrupt:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	take()
	return nil
}

// enqueue returns nil if the gate is open.
func (g *gate) enqueue(rank int64) *waiter {
	if !g.isClosed.Load() {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.isClosed.Load() {
		return nil
	}
	w := &waiter{rank: rank, woken: make(chan struct{})}
	place := sort.Search(len(g.waiters), func(i int) bool { return g.waiters[i].rank > rank })
	g.waiters = slices.Insert(g.waiters, place, w)
	return w
}

func (g *gate) wakeNext() {
	if !g.isClosed.Load() {
		g.wake(1)
	}
}

// wake lets the first n waiters through, even if the gate is closed.
func (g *gate) wake(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for ; n > 0 && len(g.waiters) > 0; g.waiters = g.waiters[1:] {
		if w := g.waiters[0]; !w.hasLeft.Load() {
			close(w.woken)
			n--
		}
	}
}
