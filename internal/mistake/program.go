package mistake

import (
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// A Program is a model of a contest entry. It has a field for each place in which
// an entry can go wrong, so any mistakes can be combined. The zero value is a right program.
type Program struct {
	// Mirrored passes to the other side. That is no mistake, but it changes what most mistakes do.
	Mirrored bool
	// RoundFirst plays a round before the first test for equality.
	RoundFirst bool
	// Cap is the most rounds that are played, or 0 for no limit.
	Cap int

	firstTopUp        firstTopUp
	passing           passing
	equality          equality
	testTime          testTime
	counting          counting
	stopsWithoutGifts bool
	has16Bits         bool
	hasShortArray     bool // by one child, with any effect
	crashesAbove      int  // children; 0 for no limit
}

// A firstTopUp is what a program does about odd counts at the start.
type firstTopUp int

const (
	givenFirst firstTopUp = iota
	forgotten             // a child's odd candy is lost in the halving
	forgottenKeepingOdd
	givenAfterFirstTest
	countedIfGiven // as a round
	alwaysCounted
)

// A testTime is when equality is tested in a round.
type testTime int

const (
	afterTopUp testTime = iota
	beforeAndAfterTopUp
	beforeTopUp
)

// A counting is what a program prints for the gifts.
type counting int

const (
	allGifts counting = iota
	giftsBeforeLastRound
	roundsWithGifts
	allRounds
	finalCount
)

// maxRounds is where a game counts as endless. The longest right game that we
// know, within any limits, has fewer than 80,000 rounds.
const maxRounds = 200_000

// An Ending is how a program ends a game.
type Ending int

// The endings.
const (
	Answered  Ending = iota
	Endless          // the program never finishes
	Undefined        // the program fails in a way that cannot be predicted
	Crashed
)

// A Game is the state of a program that plays one circle.
type Game struct {
	Held   []int
	Rounds int
	Gifts  int // that were really given, whatever the program counts

	program Program
	counted int
	// extraRounds are printed, but were not played.
	extraRounds int
	// fixed is what the last child receives half of, if the circle is not closed as it should be.
	fixed     int
	abandoned bool
}

// Abandon lets a watcher end the game after this round. What Play then returns means nothing.
func (g *Game) Abandon() { g.abandoned = true }

// Solution returns what the program would print if it stopped now.
func (g *Game) Solution() candy.Solution {
	printed := g.counted
	switch g.program.counting {
	case allRounds:
		printed = g.Rounds
	case finalCount:
		printed = g.Held[0]
	}
	if g.program.has16Bits {
		printed = int(int16(printed))
	}
	rounds := g.Rounds + g.extraRounds
	return candy.Solution{Gifts: int32(printed), Rounds: int32(rounds), Final: int32(g.Held[0])}
}

// Start returns the program's game before its first round.
func (p Program) Start(circle []uint16) *Game {
	g := &Game{Held: candy.Widen(circle), program: p}
	given := 0
	if p.firstTopUp == givenFirst || p.firstTopUp == countedIfGiven || p.firstTopUp == alwaysCounted {
		given = candy.TopUp(g.Held)
	}
	if p.firstTopUp == alwaysCounted || p.firstTopUp == countedIfGiven && given > 0 {
		g.extraRounds = 1
	}
	g.fixed = g.Held[0]
	if p.Mirrored {
		g.fixed = g.Held[len(circle)-1]
	}
	return g
}

// CanBeUndefined reports whether any circle has that ending.
func (p Program) CanBeUndefined() bool { return p.hasShortArray }

// Play plays a circle as the program would. If watch is not nil, it sees the game after each round.
func (p Program) Play(circle []uint16, watch func(*Game)) (candy.Solution, Ending) {
	if p.hasShortArray && len(circle) >= candy.Judge.MaxChildren {
		return candy.Solution{}, Undefined
	}
	if p.crashesAbove > 0 && len(circle) > p.crashesAbove {
		return candy.Solution{}, Crashed
	}
	g := p.Start(circle)
	// Brent's method finds a cycle: the counts return to those of the last round that was a power of two.
	var saved []int
	isOver := !p.RoundFirst && g.seemsEqual()
	for !isOver && !g.abandoned && (p.Cap == 0 || g.Rounds < p.Cap) {
		if p.Cap == 0 && (g.Rounds == maxRounds || slices.Equal(saved, g.Held)) {
			return candy.Solution{}, Endless
		}
		if g.Rounds > 0 && g.Rounds&(g.Rounds-1) == 0 {
			saved = append(saved[:0], g.Held...)
		}
		isOver = g.playRound()
		if watch != nil {
			watch(g)
		}
	}
	return g.Solution(), Answered
}

// playRound reports whether the program then stops.
func (g *Game) playRound() (isOver bool) {
	p := g.program
	g.Rounds++
	if g.Rounds == 1 && p.firstTopUp == givenAfterFirstTest {
		candy.TopUp(g.Held)
	}
	var start []int
	if g.Rounds == 1 && p.firstTopUp == forgottenKeepingOdd {
		start = slices.Clone(g.Held)
	}
	gifts := g.pass()
	for child, count := range start {
		g.Held[child] += count % 2
	}
	isOver = p.testTime != afterTopUp && g.seemsEqual()
	if !isOver {
		gifts += candy.TopUp(g.Held)
		isOver = p.testTime != beforeTopUp && g.seemsEqual() || p.stopsWithoutGifts && gifts == 0
	}
	g.Gifts += gifts
	switch {
	case p.counting == roundsWithGifts:
		g.counted += min(gifts, 1)
	case p.counting != giftsBeforeLastRound || !isOver:
		g.counted += gifts
	}
	return isOver
}

func (g *Game) seemsEqual() bool { return g.program.equality.holds(plainCounts(g.Held)) }

// A passing is how a program hands the candies on.
type passing int

const (
	together passing = iota
	inPlace
	inPlaceWithTopUp // each child is topped up at once, so the neighbour takes half of that
	oneAfterAnother
	oneAfterAnotherBackwards  // only the last child receives before passing on
	oneAfterAnotherKeepingOdd // of an odd total, the child keeps the larger half
	oneAfterAnotherBackwardsKeepingOdd
	firstOverwritten
	firstOverwrittenWithTopUp
	firstSavedOnce
	lastGetsNothing
	lastKeepsAll
)

// pass returns the gifts that were given on the way.
func (g *Game) pass() (gifts int) {
	held := g.Held
	if g.program.Mirrored {
		slices.Reverse(held)
		defer slices.Reverse(held)
	}
	n := len(held)
	last := held[n-1]
	way := g.program.passing
	switch way {
	case inPlace, inPlaceWithTopUp:
		return overwrite(held, n-1, way == inPlaceWithTopUp)
	case firstOverwritten, firstOverwrittenWithTopUp:
		return overwrite(held, 1, way == firstOverwrittenWithTopUp)
	case oneAfterAnother, oneAfterAnotherKeepingOdd:
		handOver(held, 1, way == oneAfterAnotherKeepingOdd)
	case oneAfterAnotherBackwards, oneAfterAnotherBackwardsKeepingOdd:
		handOver(held, n-1, way == oneAfterAnotherBackwardsKeepingOdd)
	default:
		candy.Pass(held)
	}
	switch way {
	case firstSavedOnce:
		held[n-1] = last/2 + g.fixed/2
	case lastGetsNothing:
		held[n-1] = last / 2
	case lastKeepsAll:
		held[n-1] = last
	}
	return 0
}

// overwrite has each child in turn take half from the child some places further on.
func overwrite(held []int, places int, topsUp bool) (gifts int) {
	for i := range held {
		held[i] = held[i]/2 + held[wrap(i+places, len(held))]/2
		if topsUp {
			gifts += candy.TopUp(held[i : i+1])
		}
	}
	return gifts
}

// handOver has each child in turn give half to the child some places further on.
func handOver(held []int, places int, keepsOdd bool) {
	for i, count := range held {
		held[i] = count / 2
		if keepsOdd {
			held[i] += count % 2
		}
		held[wrap(i+places, len(held))] += count / 2
	}
}

// wrap is i % n for an i below 2n, without the division.
func wrap(i, n int) int {
	if i >= n {
		return i - n
	}
	return i
}
