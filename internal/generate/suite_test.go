package generate

import (
	"slices"
	"testing"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// playWrongly is a contest entry with one bug. It shares no code with package
// mistake, whose own cases would reveal its own mistakes by construction.
// The entry passes candies to the left, or with mirrored to the right.
func playWrongly(bug string, circle []uint16, mirrored bool) (s candy.Solution, finished bool) {
	n := len(circle)
	if bug == "short-array" && n > 98 {
		return s, false
	}
	a := make([]int32, n)
	for i, count := range circle {
		a[i] = int32(count)
		if bug != "no-first-top-up" {
			a[i] += a[i] % 2
		}
	}
	if bug == "first-top-up-counted" && slices.ContainsFunc(circle, func(count uint16) bool { return count%2 == 1 }) {
		s.Rounds++
	}
	if mirrored {
		slices.Reverse(a)
	}
	equal := func() bool { return seemsEqual(bug, a, mirrored) }
	firstAtStart := a[0]
	for !equal() || bug == "round-before-test" && s.Rounds == 0 {
		if bug == "round-cap" && s.Rounds == 1000 {
			break
		}
		if s.Rounds == 100_000 {
			return s, false
		}
		s.Rounds++
		passWrongly(bug, a, firstAtStart)
		if bug == "equal-before-top-up" && equal() {
			break
		}
		var given int32
		for i := range a {
			given += a[i] % 2
			a[i] += a[i] % 2
		}
		if bug == "stops-without-gifts" && given == 0 {
			break
		}
		if bug == "counts-rounds-with-gifts" {
			given = min(given, 1)
		}
		if bug != "last-gifts-left-out" || !equal() {
			s.Gifts += given
		}
	}
	if bug == "prints-rounds" {
		s.Gifts = s.Rounds
	}
	if bug == "prints-final" {
		s.Gifts = a[0]
	}
	if bug == "16-bit-total" {
		s.Gifts = int32(int16(s.Gifts))
	}
	s.Final = a[0]
	return s, true
}

func seemsEqual(bug string, a []int32, mirrored bool) bool {
	n := len(a)
	if mirrored {
		a = slices.Clone(a)
		slices.Reverse(a)
	}
	switch {
	case n == 1:
	case bug == "last-child-untested":
		a = a[:n-1]
	case bug == "first-child-untested":
		a = a[1:]
	case bug == "last-pair-tested":
		a = a[n-2:]
	case bug == "ends-compared":
		return a[0] == a[n-1]
	case bug == "mean-compared":
		var above int32
		for _, count := range a {
			above += count - a[0]
		}
		return above == 0
	}
	return slices.Min(a) == slices.Max(a)
}

func passWrongly(bug string, a []int32, firstAtStart int32) {
	n := len(a)
	old := slices.Clone(a)
	for i := range a {
		next := old[(i+1)%n]
		switch {
		case bug == "one-after-another":
			a[i] /= 2
			a[(i+1)%n] += a[i]
			continue
		case bug == "in-place":
			next = a[(i+n-1)%n]
		case i == n-1 && bug == "first-overwritten":
			next = a[0]
		case i == n-1 && bug == "first-saved-once":
			next = firstAtStart
		case i == n-1 && bug == "no-wrap-around":
			next = 0
		}
		a[i] = a[i]/2 + next/2
	}
}

func TestSuitesRevealEveryMistake(t *testing.T) {
	// These bugs cannot change a format's answers, within its limits.
	ofGifts := []string{"last-gifts-left-out", "16-bit-total", "counts-rounds-with-gifts", "prints-rounds", "prints-final"}
	ofOddCounts := []string{"no-first-top-up", "first-top-up-counted"}
	invisible := map[string][]string{
		"lanqiao":   append(ofOddCounts, "round-before-test"),
		"counted":   append(ofOddCounts, "round-before-test"),
		"sharing":   slices.Concat(ofGifts, ofOddCounts),
		"candy-war": append(ofGifts, "equal-before-top-up", "round-cap", "short-array"),
	}
	ownLimits := map[string]candy.Limits{
		"lanqiao": candy.Judge, "counted": candy.Judge,
		"sharing":   {MinChildren: 2, MaxChildren: 100, MinCount: 2, MaxCount: 10_002},
		"candy-war": {MinChildren: 1, MaxChildren: 10, MinCount: 1, MaxCount: 30, OddCounts: true},
	}
	for _, format := range judgefile.Formats {
		suite := Suite(format.Dialect(), 3)
		if largest := Suite(format.DialectNamed(judgefile.ExtendedLimits), 3); len(largest[len(largest)-1]) != candy.MaxChildren {
			t.Errorf("%s: the extended suite has no large case", format)
		}
		var answers []string
		for _, circle := range suite {
			if !ownLimits[format.Name].Admits(circle) {
				t.Fatalf("%s: %v is not valid", format, circle)
			}
			answers = append(answers, string(format.AppendAnswer(nil, candy.Play(circle))))
		}
		passes := func(bug string, mirrored bool) bool {
			for i, circle := range suite {
				s, finished := playWrongly(bug, circle, mirrored)
				if !finished || string(format.AppendAnswer(nil, s)) != answers[i] {
					return false
				}
			}
			return true
		}
		for _, mirrored := range []bool{false, true} {
			if !passes("none", mirrored) {
				t.Errorf("%s: the entry with no bug fails", format)
			}
			// A name that playWrongly does not know plays no bug, and so fails this test.
			for _, m := range mistake.All() {
				if passes(m.Name, mirrored) != slices.Contains(invisible[format.Name], m.Name) {
					t.Errorf("%s, mirrored %v: the suite is wrong about %s", format, mirrored, m.Name)
				}
			}
		}
	}
}
