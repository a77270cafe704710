package limit

import (
	"cmp"
	"context"
	"slices"
	"time"
)

const (
	// closeDelay is how long a revoked call has to send what it has made, before its connection is closed.
	closeDelay = time.Second / 4
	// settleTime lets a transport's goroutines drop what they held for a call or a connection.
	settleTime = 10 * time.Millisecond
)

// shed frees some memory. It takes the first of these steps that finds anything:
//
//  1. revoke the large calls that have stalled;
//  2. revoke the newest large calls;
//  3. refuse new streams, and close the idlest connections.
//
// It reports false if it finds only the oldest calls, and active connections that are too few to matter.
func (l *Limits) shed(round int) (hasShed bool) {
	conns, large := l.snapshot()
	calls := slices.DeleteFunc(slices.Clone(large), func(c callState) bool { return !c.isStalled })
	if len(calls) == 0 {
		// A quarter go in the first round of a shortage, and a quarter more in each further one.
		calls = newest(l.revocable(large), min(round+1, 4))
	}
	if len(calls) > 0 {
		l.revoke(calls)
		return true
	}
	l.memory.refusesStreams.Store(true)
	chosen, areIdle := l.awaitIdlest(Memory)
	if !areIdle && int64(len(chosen))*connBytes < l.memory.low/4 {
		return false
	}
	l.closeFirst(len(conns)/4+1, chosen, Memory)
	return true
}

// shedSpared is the last resort, for when the calls that shed spares take far more than they seem to.
func (l *Limits) shedSpared() {
	conns, large := l.snapshot()
	if len(large) > 0 {
		l.revoke(newest(large, 1))
		return
	}
	chosen, _ := l.awaitIdlest(Memory)
	l.closeFirst(len(conns)/4+1, chosen, Memory)
}

func byAge(a, b callState) int { return a.opened.Compare(b.opened) }

// newest returns so many quarters of some calls, rounded up.
func newest(calls []callState, quarters int) []callState {
	slices.SortFunc(calls, byAge)
	return calls[len(calls)*(4-quarters)/4:]
}

// revocable returns the large calls that may be revoked. It leaves out the oldest, so that they
// can finish: those that fit in a third of the low mark, or the first few in an embedder.
func (l *Limits) revocable(large []callState) (calls []callState) {
	slices.SortFunc(large, byAge)
	room := l.memory.low / 3
	for i, call := range large {
		isSpared := call.size <= room
		if l.Heap.IsShared {
			isSpared = i < embeddedStreams
		}
		if isSpared {
			room -= call.size
		} else {
			calls = append(calls, call)
		}
	}
	surelyLarge := slices.DeleteFunc(slices.Clone(calls), func(c callState) bool { return c.mayBeSmall })
	if len(surelyLarge) > 0 {
		return surelyLarge
	}
	return calls
}

// revoke tells some calls to come back, and waits until they have ended.
func (l *Limits) revoke(calls []callState) {
	gone := make([]chan struct{}, len(calls))
	for i, call := range calls {
		gone[i] = call.revoke()
	}
	deadline, cancel := context.WithTimeout(context.Background(), closeDelay)
	defer cancel()
	for i, call := range calls {
		select {
		case <-gone[i]:
		case <-call.conn.Closed.Done():
		case <-deadline.Done():
		}
		call.conn.mu.Lock()
		isUnread := call.sending > 0
		call.conn.mu.Unlock()
		if isUnread { // The call's status waits behind its response, so only this frees that.
			call.conn.Close()
		}
	}
}

// revoke cancels the call, and returns a channel that is closed when it holds nothing more.
func (c *Call) revoke() chan struct{} {
	gone := make(chan struct{})
	reached := Memory
	var cancel func(error)
	c.update(func() {
		c.gone = gone
		c.isRevoked = true
		cancel = c.cancel
		if c.waitsIn != nil {
			reached = c.waitsIn.cap
		}
	})
	cancel(c.conn.limits.refuse(reached))
	select {
	case c.conn.revoked <- struct{}{}:
	default:
	}
	return gone
}

const (
	// minIdle is how long a caller is given between connecting and calling, or between two calls.
	minIdle = time.Second / 4
	// unusedFactor is how much more an idle time counts, if the connection has never carried a call.
	unusedFactor = 10
)

// awaitIdlest returns the connections that may be closed, in that order.
// If none is idle, it waits for one for a moment, and then returns the newest.
func (l *Limits) awaitIdlest(reached Cap) (conns []connState, areIdle bool) {
	idle, others := l.idlest(reached)
	for start := time.Now(); len(idle) == 0 && time.Since(start) < minIdle; {
		time.Sleep(minIdle / 10)
		idle, others = l.idlest(reached)
	}
	if len(idle) == 0 {
		return others, false
	}
	return idle, true
}

// closeFirst closes up to n connections, and fewer if they are large.
func (l *Limits) closeFirst(n int, conns []connState, reached Cap) {
	var freed int64
	for i := 0; i < min(n, len(conns)) && freed < l.memory.low/2; i++ {
		conns[i].close(l.refuse(reached))
		freed += conns[i].size
	}
}

// idlest returns the idle connections, with the idlest first, and the others, with the newest first.
// The oldest busy connections are left out, so that they can finish. Together
// they may take half of MaxConnections, or half of the low mark if memory is short.
func (l *Limits) idlest(reached Cap) (idle, others []connState) {
	conns, _ := l.snapshot()
	slices.SortFunc(conns, func(a, b connState) int { return a.Opened.Compare(b.Opened) })
	room := int64(l.MaxConnections / 2)
	if reached == Memory {
		room = l.memory.low / 2 / connBytes
	}
	for _, conn := range conns {
		weight := int64(1)
		if reached == Memory {
			weight = conn.size / connBytes
		}
		// The idle time is scaled by the size, so that large connections are closed first.
		// One of twice the usual size passes minIdle even if it has just been active.
		conn.idle += (conn.idle + minIdle) * time.Duration(weight-1)
		switch {
		case conn.isBusy && weight <= room:
			room -= weight
		case conn.idle < minIdle:
			others = append(others, conn)
		case conn.isUsed:
			idle = append(idle, conn)
		default:
			conn.idle *= unusedFactor
			idle = append(idle, conn)
		}
	}
	slices.SortStableFunc(idle, func(a, b connState) int { return cmp.Compare(b.idle, a.idle) })
	slices.Reverse(others)
	if len(others) == 0 && len(conns) > 0 {
		others = conns[len(conns)-1:]
	}
	return idle, others
}
