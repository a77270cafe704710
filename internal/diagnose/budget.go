package diagnose

import (
	"encoding/binary"
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/mistake"
	"github.com/candyring/candyring/internal/pool"
)

// Work is counted in children times rounds, and not in time, so that a cause does not depend on the machine.
const (
	maxWork   = 1_500_000_000 // a few seconds
	roundWork = 8             // besides its children
	gameWork  = 256           // besides its rounds
)

// A game is how a model played a circle.
type game struct {
	candy.Solution
	ending mistake.Ending
	// rounds holds what a model with a cap would print after each round.
	rounds []candy.Solution
	work   int
}

type gameKey struct {
	model  mistake.Program
	circle string
}

// games lets a class, which shares its tests, play each model on them once.
var games = pool.Cache[gameKey, *game]{MaxBytes: 24 << 20}

// A budget ends a search, even in the middle of a game.
type budget struct {
	work int
	stop <-chan struct{}
}

// play counts the same work whether or not the game is known.
// Its result means nothing once the budget is spent.
func (b *budget) play(model mistake.Program, circle []uint16) *game {
	counts, _ := binary.Append(nil, binary.LittleEndian, circle)
	key := gameKey{model, string(counts)}
	if g, known := games.Get(key); known {
		b.work += g.work
		return g
	}
	g := new(game)
	before := b.work
	b.work += gameWork + len(circle)
	g.Solution, g.ending = model.Play(circle, func(state *mistake.Game) {
		if model.Cap > 0 {
			g.rounds = append(g.rounds, state.Solution())
		}
		b.work += roundWork + len(circle)
		if b.isSpent() {
			state.Abandon()
		}
	})
	g.work = b.work - before
	if !b.isSpent() {
		const entryBytes, solutionBytes = 320, 12
		games.Put(key, g, entryBytes+len(counts)+solutionBytes*cap(g.rounds))
	}
	return g
}

func (b *budget) isSpent() bool {
	select {
	case <-b.stop:
		return true
	default:
		return b.work > maxWork
	}
}

const (
	// maxCost keeps the replay of one contestant's tests to about a second.
	maxCost = 500_000_000
	// minCost limits the number of cases to 20,000, because even a tiny case takes memory.
	minCost = maxCost / 20_000
)

// costOf is a circle's children times a generous estimate of its rounds.
func costOf(circle []uint16) int {
	spread := int(slices.Max(circle) - slices.Min(circle))
	return len(circle) * (len(circle) + spread)
}

// A CaseStore keeps the cases of tests for diagnosis, as long as they would be quick to replay.
// The zero value is ready for use.
type CaseStore struct {
	circles [][]uint16 // of the current test
	cost    int        // of the current test
	spent   int        // on earlier tests
}

// Add copies a case of the current test, and reports false if the test has become too large to keep.
func (s *CaseStore) Add(circle []uint16) bool {
	s.cost += max(minCost, costOf(circle))
	if s.spent+s.cost > maxCost {
		s.circles = nil
		return false
	}
	s.circles = append(s.circles, slices.Clone(circle))
	return true
}

// Keep ends the current test and returns its cases. It returns nil if the test was too large.
func (s *CaseStore) Keep() [][]uint16 {
	circles := s.circles
	s.spent = min(s.spent+s.cost, maxCost)
	s.Discard()
	return circles
}

// Discard ends the current test, and forgets it.
func (s *CaseStore) Discard() {
	s.circles = nil
	s.cost = 0
}
