// Package candy holds the problem itself. Read it first.
//
// [Admit] checks a case's counts against some [Limits], and gives its circle. [Play] is the literal
// simulator, which everything faster is checked against, and gives a [Solution]. A [Batch] holds many
// circles in one slice, and is what the workers take.
package candy

import (
	"context"
	"iter"
	"slices"
)

// A Solution is how a game ends.
type Solution struct {
	Gifts  int32 // candies the teacher gave
	Rounds int32 // rounds played
	Final  int32 // what each child ends with
}

// Play follows the problem's statement line by line. The circle must be within
// Extended, except that it may have odd counts.
func Play(circle []uint16) Solution {
	held := Widen(circle)
	TopUp(held)
	var s Solution
	for !Equal(held) {
		Pass(held)
		s.Gifts += int32(TopUp(held))
		s.Rounds++
	}
	s.Final = int32(held[0])
	return s
}

// AppendToppedUp appends counts as they are when the game starts. The fast solvers take only even ones.
func AppendToppedUp(dst, counts []uint16) []uint16 {
	for _, count := range counts {
		dst = append(dst, count+count%2)
	}
	return dst
}

// Widen copies a circle into the form that a game is played on.
func Widen(circle []uint16) []int {
	held := make([]int, len(circle))
	for i, count := range circle {
		held[i] = int(count)
	}
	return held
}

// Equal reports whether all children hold the same.
func Equal(held []int) bool {
	return !slices.ContainsFunc(held, func(count int) bool { return count != held[0] })
}

// Pass has every child hand half to the left at the same instant.
func Pass(held []int) {
	first := held[0]
	last := len(held) - 1
	for i := range last {
		held[i] = held[i]/2 + held[i+1]/2
	}
	held[last] = held[last]/2 + first/2
}

// TopUp gives a candy to each child with an odd count, and returns how many it gave.
func TopUp(held []int) (gifts int) {
	for i, count := range held {
		held[i] += count % 2
		gifts += count % 2
	}
	return gifts
}

// A Round is the state of a game after a round. Round 0 is the start.
type Round struct {
	Number int
	Held   []int // each child's count, after the top-up
	Gifts  int   // in this round
	Total  int   // gifts so far

	beforeTopUp []int
}

// ToppedUp reports whether a child got a candy from the teacher in this round.
func (r *Round) ToppedUp(child int) bool { return r.Held[child] != r.beforeTopUp[child] }

// PlayContext is Play, but gives up when ctx ends. The longest games take many seconds.
func PlayContext(ctx context.Context, circle []uint16) (Solution, error) {
	var last *Round
	for round := range Rounds(ctx, circle) {
		last = round
	}
	solution := Solution{Gifts: int32(last.Total), Rounds: int32(last.Number), Final: int32(last.Held[0])}
	return solution, ctx.Err()
}

// Rounds yields the start of a game, and then each round. Each Round is
// valid until the next one. It stops early if ctx ends, which the caller must check.
func Rounds(ctx context.Context, circle []uint16) iter.Seq[*Round] {
	return func(yield func(*Round) bool) {
		r := &Round{Held: Widen(circle), beforeTopUp: Widen(circle)}
		for yield(r) && !Equal(r.Held) && ctx.Err() == nil {
			r.Number++
			Pass(r.Held)
			copy(r.beforeTopUp, r.Held)
			r.Gifts = TopUp(r.Held)
			r.Total += r.Gifts
		}
	}
}
