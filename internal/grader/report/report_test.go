package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

func result(verdict check.Verdict, detail string) grader.Result {
	return grader.Result{Result: check.Result{Verdict: verdict, Detail: detail}}
}

func class() *grader.Gradebook {
	measured := result(check.Accepted, "")
	measured.Usage = &runner.Usage{CPU: 12 * time.Millisecond, Peak: 3 << 20}
	skipped := result(check.NotRun, "skipped")
	skipped.Skipped = true
	invalid := result(check.Invalid, "bad test")
	return &grader.Gradebook{
		Format: judgefile.Formats[0],
		Tests:  []string{"1.in", "2\x1b.in", "3.in"},
		Contestants: []*grader.Contestant{
			{Name: "张三", Results: []grader.Result{measured, result(check.Accepted, ""), invalid}},
			{
				Name:      "=<b>",
				Results:   []grader.Result{result(check.WrongAnswer, "got 5"), skipped, invalid},
				Diagnosis: grader.Diagnosis{Cause: diagnose.Cause{Mistakes: []*mistake.Mistake{{Name: "slip", English: mistake.Advice{Explanation: "A slip.", Fix: "Mend it."}, Chinese: mistake.Advice{Explanation: "笔误。"}}}}},
			},
		},
	}
}

func plainText(w io.Writer, book *grader.Gradebook) error { return Text(w, book, "en", false) }

func asJSON(w io.Writer, book *grader.Gradebook) error  { return JSON(w, book, "en") }
func asJUnit(w io.Writer, book *grader.Gradebook) error { return JUnit(w, book, "en") }

func written(t *testing.T, write func(io.Writer, *grader.Gradebook) error, book *grader.Gradebook) string {
	var b strings.Builder
	if err := write(&b, book); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTextForAClassAlignsWideNames(t *testing.T) {
	same(t, written(t, plainText, class()), `program  score   time  memory  tests
张三       2/3  12 ms  3.0 MB  ..!
=<b>       0/3   0 ms          W-!
(. AC  ! INVALID  - NOT_RUN  W WA)

=<b>
  WA on 1.in: got 5
  likely cause: A slip. (slip)
  fix: Mend it.

0 of 2 programs passed every test
causes: slip (1)
`)
}

func TestTextForOneContestantHasColourOnlyOnRequest(t *testing.T) {
	book := class()
	book.Contestants = book.Contestants[1:]
	const want = `1.in  WA       got 5
3.in  INVALID  bad test
1 test skipped by --fail-fast
likely cause: A slip. (slip)
fix: Mend it.
0 of 3 tests accepted
`
	same(t, written(t, plainText, book), want)
	coloured := written(t, func(w io.Writer, book *grader.Gradebook) error { return Text(w, book, "en", true) }, book)
	same(t, coloured, strings.NewReplacer("WA", "\x1b[31mWA\x1b[0m", "INVALID", "\x1b[33mINVALID\x1b[0m").Replace(want))
}

func TestTextSummarisesManyTests(t *testing.T) {
	c := &grader.Contestant{Name: "a"}
	book := &grader.Gradebook{Contestants: []*grader.Contestant{c}}
	for i := range 200 {
		book.Tests = append(book.Tests, fmt.Sprint(i))
		c.Results = append(c.Results, result([]check.Verdict{check.Accepted, check.TimeLimit}[i%2], "slow"))
	}
	alone := written(t, plainText, book)
	if strings.Count(alone, "TLE") != maxListed || strings.Contains(alone, "AC") || !strings.Contains(alone, "and 40 more") {
		t.Errorf("got\n%s", alone)
	}
	book.Contestants = append(book.Contestants, c)
	both := written(t, plainText, book)
	if !strings.Contains(both, "100 AC  100 TLE\n") || !strings.Contains(both, "TLE on 1 and 99 more: slow") {
		t.Errorf("got\n%s", both)
	}
}

func TestCSVKeepsNamesAsText(t *testing.T) {
	same(t, written(t, CSV, class()), `name,accepted,total,1.in,2\x1b.in,3.in
张三,2,3,AC,AC,INVALID
'=<b>,0,3,WA,NOT_RUN,INVALID
`)
}

func TestNamesakesGetTheirIDs(t *testing.T) {
	book := class()
	for i, c := range book.Contestants {
		c.Name = "王伟"
		c.ID = fmt.Sprint(i, "\x1b")
	}
	for _, write := range []func(io.Writer, *grader.Gradebook) error{CSV, plainText} {
		if got := written(t, write, book); !strings.Contains(got, `王伟 (0\x1b)`) || !strings.Contains(got, `王伟 (1\x1b)`) {
			t.Errorf("got %s", got)
		}
	}
}

func TestJSONLeavesOutWhatDoesNotApply(t *testing.T) {
	const invalid = `{"file":"3.in","verdict":"INVALID","detail":"bad test"}`
	same(t, written(t, asJSON, class()), `{"contestants":[{"name":"张三","accepted":2,"total":3,"points":100,"review":[],"tests":[`+
		`{"file":"1.in","verdict":"AC","cpu_ms":12,"memory_kb":3072},{"file":"2\u001b.in","verdict":"AC"},`+invalid+`]},`+
		`{"name":"=\u003cb\u003e","accepted":0,"total":3,"points":0,"review":[],"likely_mistake":"slip","likely_mistakes":["slip"],"explanation":"A slip.","fix":"Mend it.","tests":[`+
		`{"file":"1.in","verdict":"WA","detail":"got 5"},{"file":"2\u001b.in","verdict":"NOT_RUN","detail":"skipped"},`+
		invalid+"]}]}\n")
}

func TestJUnitTellsFailuresFromErrorsAndSkips(t *testing.T) {
	var parsed junitReport
	if err := xml.Unmarshal([]byte(written(t, asJUnit, class())), &parsed); err != nil {
		t.Fatal(err)
	}
	s := parsed.Suites[1]
	same(t, fmt.Sprintln(s.Name, s.Tests, s.Failures, s.Skipped, s.Errors, s.Cases[1].Name, s.Output),
		`=<b> 3 1 1 1 2\x1b.in likely cause: A slip. (slip)`+"\nfix: Mend it.\n")
	same(t, s.Cases[0].Failure.Message+" "+parsed.Suites[0].Cases[0].Time, "got 5 0.012")
}
