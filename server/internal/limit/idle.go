package limit

import (
	"cmp"
	"slices"
	"time"
)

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
