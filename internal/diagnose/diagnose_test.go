package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

var lanqiao = judgefile.Lookup("lanqiao").Dialect()

// An entry returns what a program prints for a circle, or false if it never ends.
type entry func(format *judgefile.Format, circle []uint16) (string, bool)

const crash = "crash"

func (e entry) on(format *judgefile.Format, circles ...[]uint16) Evidence {
	var output string
	var answers []byte
	for _, circle := range circles {
		printed, ends := e(format, circle)
		if !ends {
			return Evidence{Circles: circles, Result: check.Result{Verdict: check.TimeLimit}}
		}
		if printed == crash {
			return Evidence{Circles: circles, Result: check.Result{Verdict: check.RuntimeError}}
		}
		output += printed
		answers = format.AppendAnswer(answers, candy.Play(circle))
	}
	c := check.Compare(strings.NewReader(output))
	c.Expect(answers, func(int) int { return 1 })
	result, _ := c.Finish()
	return Evidence{Circles: circles, Result: result}
}

// causes returns what is found from the whole suite alone, and from its tests up to the first failure with the program at hand.
func (e entry) causes(t *testing.T, dialect judgefile.Dialect) (fromSuite, atHand string) {
	var evidence []Evidence
	dialect = dialect.Format.DialectNamed(judgefile.JudgeLimits)
	for _, circles := range generate.Tests(dialect.Format, generate.Suite(dialect, 1)) {
		evidence = append(evidence, e.on(dialect.Format, circles...))
	}
	first := slices.IndexFunc(evidence, func(e Evidence) bool { return e.Result.Verdict.Failed() })
	probe := func(circle []uint16) check.Result {
		if !dialect.Limits.Admits(circle) {
			t.Errorf("%s: the program was asked %v", dialect.Format, circle)
		}
		return e.on(dialect.Format, circle).Result
	}
	fromSuite = strings.Join(Find(t.Context(), dialect, evidence, nil).Names(), " ")
	return fromSuite, strings.Join(Find(t.Context(), dialect, evidence[:first+1], probe).Names(), " ")
}

func entryOf(program mistake.Program) entry {
	return func(format *judgefile.Format, circle []uint16) (string, bool) {
		answer, ending := new(budget).predict(format, program, circle)
		if ending == mistake.Crashed || ending == mistake.Undefined {
			answer = crash
		}
		return answer, ending != mistake.Endless
	}
}

func programWith(names string) (program mistake.Program) {
	for _, m := range mistake.All() {
		if slices.Contains(strings.Fields(names), m.Name) {
			m.Variants[0](&program)
		}
	}
	return program
}

func TestEveryVariantIsNamedRightlyOrNotAtAll(t *testing.T) {
	for _, format := range []*judgefile.Format{lanqiao.Format, judgefile.Lookup("sharing"), judgefile.Lookup("candy-war")} {
		for _, m := range mistake.Visible(format.Dialect()) {
			for i, variant := range m.Variants {
				program := mistake.Program{Mirrored: i%2 == 1}
				variant(&program)
				fromSuite, atHand := entryOf(program).causes(t, format.Dialect())
				// Programs that pass wrongly end so rarely that some stay unknown.
				mayStayUnknown := !m.GoesWith(mistake.All()[1]) && atHand == ""
				if fromSuite != m.Name && fromSuite != "" || atHand != m.Name && !mayStayUnknown {
					t.Errorf("%s, %s %d: got %q, and at hand %q", format, m.Name, i, fromSuite, atHand)
				}
			}
		}
	}
}

func TestTwoMistakesAndCapsOfAnySize(t *testing.T) {
	for _, want := range []string{
		"equal-before-top-up 16-bit-total", "counts-rounds-with-gifts ends-compared", "last-child-untested 16-bit-total", "prints-final round-cap",
	} {
		program := programWith(want)
		program.Cap /= 20
		program.Mirrored = true
		if fromSuite, _ := entryOf(program).causes(t, lanqiao); fromSuite != want {
			t.Errorf("got %q, want %q", fromSuite, want)
		}
	}
	for _, size := range []int{1, 2, 10, 99, 500} {
		if fromSuite, atHand := entryOf(mistake.Program{Cap: size}).causes(t, lanqiao); fromSuite != "round-cap" || atHand != fromSuite {
			t.Errorf("a cap of %d: got %q and %q", size, fromSuite, atHand)
		}
	}
}

func TestHabitsAndUnknownMistakes(t *testing.T) {
	for i, c := range []struct {
		print func(s candy.Solution, circle []uint16) string
		want  string
	}{
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint("Enter 3 to 99: ", s.Gifts) }, "extra-output"},
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint(s.Gifts, ".0") }, "fraction-printed"},
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint(s.Rounds, " rounds") }, "prints-rounds extra-output"},
		{func(s candy.Solution, _ []uint16) string {
			return fmt.Sprint(s.Gifts, " gifts in ", s.Rounds, " rounds")
		}, "extra-output"},
		{func(s candy.Solution, c []uint16) string {
			return map[bool]string{true: "bad n", false: fmt.Sprint(s.Gifts)}[len(c) == 99]
		}, ""},
		{func(candy.Solution, []uint16) string { return "0" }, ""},
		{func(candy.Solution, []uint16) string { return "It is 4" }, ""},
		{func(candy.Solution, []uint16) string { return "" }, ""},
		// This one recurses once for each round.
		{func(s candy.Solution, _ []uint16) string {
			return map[bool]string{true: crash, false: fmt.Sprint(s.Gifts)}[s.Rounds > 900]
		}, ""},
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint(s.Gifts / 2) }, ""},
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint(int8(s.Gifts)) }, ""},
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint(s.Rounds + 1) }, ""},
		{func(s candy.Solution, _ []uint16) string { return fmt.Sprint(min(s.Gifts, 20_000)) }, ""},
		{func(s candy.Solution, c []uint16) string { return fmt.Sprint(s.Gifts + int32(len(c)/60)) }, ""},
	} {
		e := entry(func(_ *judgefile.Format, circle []uint16) (string, bool) {
			return c.print(candy.Play(circle), circle), true
		})
		if fromSuite, atHand := e.causes(t, lanqiao); fromSuite != c.want || atHand != c.want {
			t.Errorf("%d: got %q and %q, want %q", i, fromSuite, atHand, c.want)
		}
	}
}

func TestACauseNeedsThreeAnswersAndTwoWrongOnes(t *testing.T) {
	e := entryOf(programWith("equal-before-top-up"))
	on := func(circle ...uint16) Evidence { return e.on(lanqiao.Format, circle) }
	evidence := []Evidence{on(2, 4, 2, 4), on(2, 4, 2, 4), on(2, 2, 4), on(10, 20, 16, 32, 8), on(2, 8, 2, 8, 2, 8)}
	for i, c := range []struct {
		evidence []Evidence
		want     int
	}{{evidence, 1}, {evidence[:4], 0}, {slices.Delete(slices.Clone(evidence), 3, 4), 0}} {
		if got := Find(t.Context(), lanqiao, c.evidence, nil).Names(); len(got) != c.want {
			t.Errorf("%d: got %v", i, got)
		}
	}
}

func TestAProgramThatNeverEndsIsAskedOnce(t *testing.T) {
	e := entry(func(*judgefile.Format, []uint16) (string, bool) { return "", false })
	runs := 0
	cause := Find(t.Context(), lanqiao, []Evidence{e.on(lanqiao.Format, []uint16{2, 4, 2, 4})}, func(circle []uint16) check.Result {
		runs++
		return e.on(lanqiao.Format, circle).Result
	})
	if runs > 1 || cause.Mistakes != nil {
		t.Errorf("got %v after %d runs", cause.Names(), runs)
	}
}

func TestWhereGamesDiverge(t *testing.T) {
	for names, want := range map[string]string{
		"equal-before-top-up": "1 [{[2 4 2 4] {0 0 2}} {[3 3 3 3] {0 1 3}}]",
		"prints-final":        "0 []",
		"prints-rounds":       "1 [{[2 4 2 4] {0 0 2}} {[4 4 4 4] {1 1 4}}]",
	} {
		c := Compare([]uint16{2, 4, 2, 4}, new(programWith(names)))
		if got := fmt.Sprint(c.FirstDifference, c.Wrong); got != want {
			t.Errorf("%s: got %s", names, got)
		}
	}
	if got := Shrink(lanqiao, slices.Repeat([]uint16{2, 1000}, 20), programWith("equal-before-top-up")); fmt.Sprint(got) != "[2 4 2 4]" {
		t.Errorf("shrunk to %v", got)
	}
}

func TestOnlyKeptTestsUseUpTheBudget(t *testing.T) {
	var store CaseStore
	add := func(cases int) {
		for range cases {
			store.Add([]uint16{2, 2, 4})
		}
	}
	add(15_000)
	store.Discard()
	add(15_000)
	first := store.Keep()
	add(5_001)
	if second := store.Keep(); len(first) != 15_000 || second != nil {
		t.Errorf("kept %d cases, and then %d", len(first), len(second))
	}
}

func TestASecondMistakeNeedsOneMoreWrongAnswer(t *testing.T) {
	e := entryOf(programWith("counts-rounds-with-gifts ends-compared"))
	var right, wrong []Evidence
	for _, circle := range generate.Small(lanqiao.Limits) {
		if evidence := e.on(lanqiao.Format, circle); evidence.Result.Verdict.Failed() {
			wrong = append(wrong, evidence)
		} else {
			right = append(right, evidence)
		}
	}
	singledOut := 0
	for i := 0; i+2 <= min(len(wrong), 300); i++ {
		evidence := slices.Concat(right[:min(len(right), 40)], wrong[i:i+2])
		s := newSearch(lanqiao, evidence)
		s.widen()
		if s.size == 2 && s.isSingledOut() {
			singledOut++
			if got := Find(t.Context(), lanqiao, evidence, nil).Names(); got != nil {
				t.Fatalf("two wrong answers were enough for %v", got)
			}
		}
	}
	if singledOut == 0 {
		t.Error("no two wrong answers single out both mistakes, so nothing was tested")
	}
}
