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

// closeIdlest closes up to n connections, and fewer if they are large.
// If none is idle, it waits for one for a moment, and then takes the newest.
func (l *Limits) closeIdlest(n int, reached Cap) {
	chosen, others := l.idlest(reached)
	for start := time.Now(); len(chosen) == 0 && time.Since(start) < minIdle; {
		time.Sleep(minIdle / 10)
		chosen, others = l.idlest(reached)
	}
	if len(chosen) == 0 {
		chosen = others
	}
	var freed int64
	for i := 0; i < min(n, len(chosen)) && freed < l.memory.low/2; i++ {
		chosen[i].close(l.refuse(reached))
		freed += chosen[i].size
	}
}

// idlest returns the idle connections, with the idlest first, and the others, with the newest first.
// The oldest busy connections are in neither list, as far as they take half of the connections or the memory.
func (l *Limits) idlest(reached Cap) (idle, others []connState) {
	conns, _ := l.survey()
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
		// A large connection is idle enough at once.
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
