package kernel

import (
	"math/bits"

	"github.com/candyring/candyring/internal/candy"
)

// A group is up to 32 circles that are played together, one in each lane. The picture in ops.go
// shows them on a board. A shorter circle repeats itself in its lane, so the sizes may differ.
type group struct {
	rows    int // the size of the largest circle
	start   [lanes]int32
	size    [lanes]uint16
	periods []period
	sums    sums

	played  int
	pending laneSet       // the games that have not ended; only playForRounds uses this
	base    [lanes]uint16 // what was subtracted from each half, to fit it in a byte

	finalHalf [lanes]uint16
	rounds    [lanes]int32
}

// loadGroup writes the halves of some circles on the board of words. The circles come largest first.
func (s *Solver) loadGroup(counts []uint16, spans []candy.Span, circles *[lanes]int32) {
	g := &s.group
	for lane, i := range circles {
		span := spans[i]
		g.start[lane] = span.Start
		g.size[lane] = uint16(span.Size)
	}
	g.periods = append(g.periods[:0], period{size: int(g.size[0])})
	for lane := 1; lane < lanes; lane++ {
		if g.size[lane] != g.size[lane-1] {
			g.periods = append(g.periods, period{size: int(g.size[lane]), firstLane: lane})
		}
	}
	g.rows = int(g.size[0])
	g.played = 0
	g.base = [lanes]uint16{}
	g.rounds = [lanes]int32{}

	s.words.resize(g)
	s.bytes.resize(g)
	tiles := (g.rows + tileRows - 1) / tileRows
	chosen.transpose(s.words.cells[:tiles*tileRows*lanes], counts, &g.start)
	chosen.halve(s.words.cells[:g.rows*lanes], &g.size, &g.sums)
	for _, p := range g.periods {
		s.words.blend(s.words.cells[p.size*lanes:], s.words.cells, allLanes<<p.firstLane)
	}
}

func (b *board[T]) resize(g *group) {
	area := (g.rows + depth) * lanes
	b.cells = resize(b.cells, area)
	b.before = resize(b.before, area)
}

// playForGifts plays until the maximum of every lane is final (fact 5).
func (s *Solver) playForGifts() {
	g := &s.group
	for wide := allLanes; wide != 0; {
		_, wide = s.words.playSweep(g)
	}
	s.narrow()
	b := &s.bytes
	for {
		b.swap()
		fell := chosen.sweepAndCompare(b.cells[:g.rows*lanes], b.before, &b.profile)
		if !fell {
			break
		}
		b.repeat(b.cells, g.periods)
	}
	for lane, high := range &b.profile.high {
		g.finalHalf[lane] = g.base[lane] + uint16(high)
	}
}

// playForRounds plays every game to its end.
func (s *Solver) playForRounds() {
	g := &s.group
	g.pending = allLanes
	s.words.playToEnd(g)
	if g.pending != 0 {
		s.narrow()
		s.bytes.playToEnd(g)
	}
}

// playToEnd plays until every game has ended, or until the games that remain can move to bytes.
func (b *board[T]) playToEnd(g *group) {
	b.endings = resize(b.endings, len(b.cells))
	pendingAtStart := g.pending
	for g.pending != 0 {
		unequal, wide := b.playSweep(g)
		ended := g.pending &^ unequal
		g.pending &= unequal
		if ended != 0 {
			b.blend(b.endings, b.before, ended)
		}
		for lane := range ended.all {
			g.rounds[lane] = int32(g.played - depth)
			g.finalHalf[lane] = g.base[lane] + uint16(b.profile.low[lane])
		}
		if wide == 0 && b.holdsWords() {
			break
		}
	}
	b.replay(g, pendingAtStart&^g.pending)
}

// replay finds the exact round in which some games ended. It plays their last sweep again, a round at a time.
func (b *board[T]) replay(g *group, games laneSet) {
	rows := b.endings
	for round := int32(0); games != 0; round++ {
		var unequal laneSet
		if round < depth {
			unequal = b.step(rows)
			rows = rows[:len(rows)-lanes]
		}
		for lane := range (games &^ unequal).all {
			g.rounds[lane] += round
		}
		games &= unequal
	}
}

// playSweep plays depth rounds. It returns the lanes whose halves are
// not all equal, and the lanes whose halves do not fit in bytes.
func (b *board[T]) playSweep(g *group) (unequal, wide laneSet) {
	b.swap()
	unequal, wide = b.sweep(b.cells[:g.rows*lanes], b.before, &b.profile)
	b.repeat(b.cells, g.periods)
	g.played += depth
	return unequal, wide
}

func (b *board[T]) swap() { b.cells, b.before = b.before, b.cells }

// narrow moves the group from words to bytes (fact 3).
func (s *Solver) narrow() {
	s.group.base = s.words.profile.low
	chosen.narrow(s.bytes.cells, s.words.cells, &s.group.base)
}

func (g *group) writeSolutions(circles *[lanes]int32, solutions []candy.Solution) {
	for lane, i := range circles {
		solutions[i] = solution(int32(g.size[lane]), g.sums.of(lane), int32(g.finalHalf[lane]), g.rounds[lane])
	}
}

// A laneSet has one bit for each lane.
type laneSet uint32

const allLanes = ^laneSet(0)

// all yields the lanes of the set, in order.
func (s laneSet) all(yield func(lane int) bool) {
	for s != 0 && yield(bits.TrailingZeros32(uint32(s))) {
		s &= s - 1
	}
}
