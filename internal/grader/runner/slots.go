package runner

import "sync"

// aliveFactor bounds the memory of sleeping runs: so many runs may be alive for each one that may be busy.
const aliveFactor = 4

// slots admits runs in the order of their arrival. A sleeping
// run needs no core, so it leaves room for another.
type slots struct {
	jobs int

	mu       sync.Mutex
	changed  sync.Cond
	arrived  int // runs, since the start
	admitted int
	alive    int
	busy     int  // the live runs that are not asleep
	reserved bool // the live run must be alone
}

func newSlots(jobs int) *slots {
	s := &slots{jobs: jobs}
	s.changed.L = &s.mu
	return s
}

func (s *slots) maxAlive() int { return aliveFactor * s.jobs }

// A slot is one live run.
type slot struct {
	slots     *slots
	number    int // of admission, from 1
	wasShared bool
	asleep    bool
}

// acquire needs no context: when that ends, so do the live runs, and then the waiting ones pass at once.
func (s *slots) acquire(alone bool) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrived++
	number := s.arrived
	for number != s.admitted+1 || !s.hasRoom(alone) {
		s.changed.Wait()
	}
	s.admitted++
	s.alive++
	s.busy++
	s.reserved = alone
	s.changed.Broadcast()
	return &slot{slots: s, number: number, wasShared: s.alive > 1}
}

func (s *slots) hasRoom(alone bool) bool {
	if alone || s.reserved {
		return s.alive == 0
	}
	return s.busy < s.jobs && s.alive < s.maxAlive()
}

// setAsleep never waits. A run that wakes goes on at once, and keeps new ones out until there is room again.
func (l *slot) setAsleep(asleep bool) {
	s := l.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case asleep && !l.asleep:
		s.busy--
	case !asleep && l.asleep:
		s.busy++
	}
	l.asleep = asleep
	s.changed.Broadcast()
}

func (l *slot) hasOverlapped() bool {
	l.slots.mu.Lock()
	defer l.slots.mu.Unlock()
	return l.wasShared || l.slots.admitted > l.number
}

func (l *slot) release() {
	s := l.slots
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alive--
	if !l.asleep {
		s.busy--
	}
	s.changed.Broadcast()
}
