//go:build unix

package grader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
	"github.com/candyring/candyring/internal/testset"
)

// newGrader writes some files in a new current folder, and takes the tests in its folder t.
func newGrader(t *testing.T, files map[string]string) *Grader {
	t.Chdir(t.TempDir())
	for name, content := range files {
		fixture.Check(t, os.MkdirAll(filepath.Dir(name), 0o777))
		fixture.Check(t, os.WriteFile(name, []byte(content), 0o666))
	}
	set := testset.Find(t.Context(), []string{"t"}, nil)
	t.Cleanup(set.Close)
	return &Grader{
		Tests:   set.Tests,
		Dialect: judgefile.Lookup("lanqiao").Dialect(),
		Solver:  engine.NewLocal(2),
		Console: console.New(io.Discard, false),
	}
}

func wantResults(t *testing.T, c *Contestant, want ...string) {
	t.Helper()
	var got []string
	for _, r := range c.Results {
		got = append(got, strings.TrimSpace(string(r.Verdict)+" "+r.Detail))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", c.Name, got, want)
	}
}

var mixedTests = map[string]string{
	"t/1.in": "3 2 2 4", "t/1.out": "\ufeff4\r\n",
	"t/2.in": "3 2 2 4\n\n4 2 4 2 4", "t/2.out": "4 0",
	"t/3.in": "3 2 3 4\n3 1 1 1", "t/3.out": "",
	"t/4.in":     "3 2 2 2",
	"mine/1.out": "5", "mine/4.out": "0",
}

const (
	invalidThird = "INVALID t/3.in:1:5: child 2 has 3, an odd count"
	skipped      = "NOT_RUN skipped after an earlier failure"
)

func TestAnswerFiles(t *testing.T) {
	g := newGrader(t, mixedTests)
	var messages strings.Builder
	g.Console = console.New(&messages, false)
	const wrong = `WA case 2 (input line 3): expected "4", got "0" in the line "4 0"; 1 of 2 cases wrong`
	c := fixture.Must(g.gradeAnswers(t.Context()))(t).Contestants[0]
	wantResults(t, c, "AC", wrong, invalidThird, "MISSING no answer file")
	if got := messages.String(); strings.Count(got, "\n") != 2 || !strings.HasPrefix(got, "t/1.out:1:1: warning") {
		t.Errorf("the messages are\n%s", got)
	}
	g.FailFast = true
	wantResults(t, fixture.Must(g.gradeAnswers(t.Context()))(t).Contestants[0], "AC", wrong, invalidThird, skipped)
}

func TestSubmittedOutputsLeaveTheTestsUnchanged(t *testing.T) {
	g := newGrader(t, mixedTests)
	book := fixture.Must(g.gradeSubmitted(t.Context(), []*testset.Outputs{fixture.Must(testset.FindOutputs(t.Context(), "mine", g.Tests, nil))(t)}))(t)
	wantResults(t, book.Contestants[0], `WA case 1 (input line 1): expected "4", got "5"`,
		"MISSING no output is named for this test alone", invalidThird, "AC")
	if g.Tests[0].Answer.Name != "t/1.out" {
		t.Errorf("the first test's answer is now %s", g.Tests[0].Answer.Name)
	}
}

func TestUnreadableFilesAreCounted(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4", "t/1.out.gz": "4", "t/2.in.gz": "3 2 2 4"})
	if book := fixture.Must(g.gradeAnswers(t.Context()))(t); book.Unreadable != 2 {
		t.Errorf("got %+v", book.Contestants[0])
	}
}

func script(text string) Entry {
	program := build.Program{Source: text, Command: runner.Command{Args: []string{"sh", "-c", text}}}
	return Entry{Name: text, Result: build.Result{Programs: []build.Program{program}}}
}

// inOwnFolder returns an entry whose programs have a new folder for each run. $SHARED is the test's.
func inOwnFolder(t *testing.T, texts ...string) (e Entry) {
	for _, text := range texts {
		program := script(text).Programs[0]
		program.Command.Folder = runner.Folder{Path: t.TempDir(), New: true, MaxSize: 1 << 20}
		program.Command.Env = []string{"SHARED=" + fixture.Must(os.Getwd())(t)}
		e.Programs = append(e.Programs, program)
	}
	return e
}

func runAll(t *testing.T, g *Grader, limits runner.Limits, jobs int, entries ...Entry) []*Contestant {
	on := runner.New(jobs)
	defer on.Close()
	book, err := g.gradePrograms(t.Context(), entries, on, limits)
	if err != nil {
		t.Fatal(err)
	}
	return book.Contestants
}

var limits = runner.Limits{Time: time.Minute, Memory: 256 << 20}

func TestPrograms(t *testing.T) {
	g := newGrader(t, mixedTests)
	g.FailFast = true
	absent := script("")
	absent.Programs[0].Command.Args = []string{"./absent"}
	programs := []Entry{
		script("while read n && read counts; do echo 4; done"),
		script("echo oops >&2; exit 3"),
		script("yes | head -c 9000000"),
		absent,
	}
	all := runAll(t, g, limits, 3, programs...)
	wantResults(t, all[0], "AC", "AC", invalidThird, `WA case 1 (input line 1): expected "0", got "4"`)
	wantResults(t, all[1], `RE exit status 3; it said "oops"`, skipped, invalidThird, skipped)
	wantResults(t, all[2], "OLE more than 1024 KB of output", skipped, invalidThird, skipped)
	if r := all[3].Results[0]; !strings.HasPrefix(r.Detail, "could not be started") || r.Usage != nil {
		t.Errorf("got %+v", r)
	}
}

func TestAWrongAnswerNamesTheLineInTheTestsOwnFile(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4\n" + strings.Repeat("\n", 300) + "3 2 2 2\n3 2 2 2\n"})
	if runtime.GOOS == "linux" {
		t.Setenv("TMPDIR", "absent") // Small tests need no temporary file.
	}
	all := runAll(t, g, limits, 1, script("echo 4 1 0"), script("echo 4 0 0 9"))
	wantResults(t, all[0], `WA case 2 (input line 302): expected "0", got "1" in the line "4 1 0"; 1 of 3 cases wrong`)
	wantResults(t, all[1], `WA extra output "9" in the line "4 0 0 9" after the answer to case 3 (input line 303), the last`)
}

func TestEachProgramGetsTheCanonicalInputAsItWasFirstRead(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "1\r\n3,+2,02,4\r\n", "t/2.in": "2\n3 2 2 2\n3 4 4 4"})
	g.Dialect = judgefile.Lookup("counted").Dialect()
	spoiler := script("echo spoiled | tee t/1.in t/2.in")
	runAll(t, g, limits, 1, spoiler, script("cat >>given"))
	if got := string(fixture.Must(os.ReadFile("given"))(t)); got != "1\n3\n2 2 4\n2\n3\n2 2 2\n3\n4 4 4\n" {
		t.Errorf("got %q", got)
	}
}

func TestADoubtfulVerdictMustComeAgain(t *testing.T) {
	const again = "this was a second run, alone; the first differed, and was "
	const gotFive = `case 1 (input line 1): expected "4", got "5"`
	const gotSix = `case 1 (input line 1): expected "4", got "6"`
	for _, c := range []struct {
		first, second string
		jobs          int
		want          string
	}{
		{"echo 5", "echo 4", 2, "AC " + again + "WA (" + gotFive + ")"},
		{"exit 3", "echo 4", 2, "AC " + again + "RE (exit status 3)"},
		{"echo 5", "echo 6", 2, "WA " + gotSix + "; " + again + "WA (" + gotFive + ")"},
		{"echo 5", "echo 5", 2, "WA " + gotFive},
		{"echo 5", "echo 4", 1, "WA " + gotFive},
		{"echo 4", "echo 5", 2, "AC"},
		{"kill -KILL $$", "echo 4", 1, "AC " + again + "RE (signal: killed)"},
	} {
		g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4"})
		erratic := script("if mkdir ran 2>&-; then " + c.first + "; else " + c.second + "; fi")
		all := runAll(t, g, limits, c.jobs, erratic, script("echo 4"))
		wantResults(t, all[0], c.want)
	}
}

func TestAVerdictStandsInAFolderOfItsOwn(t *testing.T) {
	brief := runner.Limits{Time: 200 * time.Millisecond, Memory: limits.Memory}
	firstRuns := map[string]check.Verdict{"echo 5": check.WrongAnswer, "kill -ABRT $$": check.RuntimeError}
	if runtime.GOOS == "linux" {
		firstRuns["sleep 60"] = check.TimeLimit
		firstRuns["ulimit -t 20; while :; do :; done"] = check.TimeLimit
	}
	for first, want := range firstRuns {
		g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4"})
		erratic := inOwnFolder(t, "if mkdir $SHARED/ran 2>&-; then "+first+"; else echo 4; fi")
		if got := runAll(t, g, brief, 2, erratic, script("echo 4"))[0].Results[0]; got.Verdict != want {
			t.Errorf("%s: got %+v", first, got)
		}
	}
}

func TestTheBestProgramCounts(t *testing.T) {
	const right = "read n; [ $n = 3 ] && echo 4 || echo 0"
	errMissing := errors.New("no compiler")
	for want, c := range map[string]struct {
		programs []string
		err      error
	}{
		right + ": AC AC INVALID":   {programs: []string{"echo 4", right, right + " "}},
		"echo 0: WA AC INVALID":     {programs: []string{"echo 9", "echo 0", "echo 4"}},
		right + " : AC AC INVALID":  {programs: []string{right + " "}, err: errMissing},
		": NOT_RUN NOT_RUN INVALID": {programs: []string{"echo 4"}, err: errMissing},
		": CE CE INVALID":           {},
	} {
		g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4", "t/2.in": "4 2 2 2 2", "t/3.in": "3 1 1 1"})
		entry := inOwnFolder(t, c.programs...)
		entry.Failure = build.NewFailure(build.CompilerLine, "a scrap")
		entry.Err = c.err
		best := runAll(t, g, limits, 2, entry)[0]
		got := best.Source + ":"
		for _, r := range best.Results {
			got += " " + string(r.Verdict)
		}
		if got != want || best.IsJudged() == strings.Contains(want, "NOT_RUN") {
			t.Errorf("got %s, judged %v; want %s", got, best.IsJudged(), want)
		}
	}
}

func TestACrashIsOursIfAnEmptyProgramCrashesToo(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4"})
	entries := []Entry{script("exit 127"), script("echo 5")}
	for _, e := range entries {
		e.Programs[0].CheckSetup = func(context.Context) error { return errors.New("no library") }
	}
	all := runAll(t, g, limits, 1, entries...)
	wantResults(t, all[0], "NOT_RUN no library")
	if all[0].IsJudged() || !all[1].IsJudged() {
		t.Errorf("got %+v and %+v", all[0], all[1])
	}
}

func TestAnInterruptedRunGivesThoseWhoWereFinished(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4"})
	fixture.Check(t, syscall.Mkfifo("fifo", 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	on := runner.New(1)
	defer on.Close()
	// The last program can start only when most of the others have ended.
	entries := append(slices.Repeat([]Entry{script("echo 4")}, 2*on.MaxAlive()), script("echo >fifo; sleep 60"))
	go func() {
		_, _ = os.ReadFile("fifo")
		cancel()
	}()
	book, err := g.gradePrograms(ctx, entries, on, limits)
	unfinished := func(c *Contestant) bool { return !c.Passed() }
	if !errors.Is(err, context.Canceled) || len(book.Contestants) < on.MaxAlive() || slices.ContainsFunc(book.Contestants, unfinished) {
		t.Errorf("got %+v, %v", book.Contestants, err)
	}
}

func TestAnEndlessLoopIsDoubtedOnlyInAProgramThatHasPassed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux stops an endless loop by its CPU time")
	}
	brief := runner.Limits{Time: 300 * time.Millisecond, Memory: limits.Memory}
	for otherAnswer, want := range map[string]check.Verdict{"4": check.Accepted, "5": check.TimeLimit} {
		g := newGrader(t, nil)
		loopsOnce := script("read n; [ $n = 3 ] && exec echo " + otherAnswer + "; mkdir ran && ulimit -t 20 && while :; do :; done; echo 4")
		on := runner.New(2)
		defer on.Close()
		judge := &Judge{Program: loopsOnce.Programs[0], Runner: on, Limits: brief, parallel: true}
		judge.Run(t.Context(), TrialOf(g.Dialect.Format, []uint16{2, 2, 4}))
		if got := judge.Run(t.Context(), TrialOf(g.Dialect.Format, []uint16{2, 4, 2, 4})); got.Verdict != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestTheSecondRunIsAlone(t *testing.T) {
	tests := map[string]string{}
	for i := range 8 {
		tests[fmt.Sprint("t/", i, ".in")] = "3 2 2 4"
	}
	g := newGrader(t, tests)
	g.FailFast = true // A failure that is overruled must not skip anything.
	sharer := script("mkdir scratch || exit 1; sleep 0.05; rmdir scratch; echo 4")
	c := runAll(t, g, limits, 4, sharer)[0]
	if !c.Passed() {
		t.Errorf("got %+v", c.Results)
	}
}

func TestAWrongAnswerInTheSandboxIsNotRunAgain(t *testing.T) {
	for sandboxed, want := range map[bool]bool{true: false, false: true} {
		judge := &Judge{Program: build.Program{Command: runner.Command{Sandboxed: sandboxed}}, parallel: true}
		if got := judge.mayHaveInterference(newResult(check.WrongAnswer, ""), runner.Outcome{Overlapped: true}); got != want {
			t.Errorf("sandboxed is %v: a second run is %v", sandboxed, got)
		}
	}
}

func TestStressShrinksTheFirstFailure(t *testing.T) {
	on := runner.New(1)
	defer on.Close()
	search := func(text string) Outcome {
		return fixture.Must((&Search{
			Judge:   &Judge{Program: script(text).Programs[0], Runner: on, Limits: limits},
			Dialect: judgefile.Lookup("lanqiao").Dialect(), Cases: 1, Console: console.New(io.Discard, false),
		}).Run(t.Context()))(t)
	}
	if outcome := search("echo 4"); outcome.Passed != 1 || outcome.Failure != nil {
		t.Errorf("on the sample: %+v", outcome)
	}
	if e := search("echo 9").Failure.Example; e.Input != "3\n2 2 2\n" || e.Expected != "0\n" || e.Result.Output.Start != "9" {
		t.Errorf("got %+v", e)
	}
}

func TestStressTriesFilesOfSeveralCases(t *testing.T) {
	on := runner.New(1)
	defer on.Close()
	dialect := judgefile.Lookup("counted").Dialect()
	suite := generate.Suite(dialect, 0)
	// It knows the answers to the suite's cases, and gives only the first of a file.
	text := "read t; read n; read counts; case $counts in"
	for _, circle := range suite[:4] {
		text += fmt.Sprintf(" '%s') printf '%s';;", strings.Trim(fmt.Sprint(circle), "[]"), TrialOf(dialect.Format, circle).Answers)
	}
	f := fixture.Must((&Search{
		Judge:   &Judge{Program: script(text + " esac").Programs[0], Runner: on, Limits: limits},
		Dialect: dialect, Cases: 4, Console: console.New(io.Discard, false),
	}).Run(t.Context()))(t).Failure
	if f == nil || len(f.Example.Circles) != 2 || !strings.HasPrefix(f.Example.Input, "2\n") || !slices.Equal(f.Case(), f.Example.Circles[1]) {
		t.Errorf("got %+v", f)
	}
}

func TestAProgramForOneCaseIsRunOnceForEach(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4\n\n3 2 2 2\n4 2 4 2 4\n", "t/2.in": strings.Repeat("3 2 2 4\n", maxOneByOne+1)})
	const reads = "read n; read counts; "
	all := runAll(t, g, limits, 2,
		script(reads+`[ "$counts" = "2 2 2" ] && echo 0 || echo 4`), script(reads+"echo 4"), script(reads+"echo 9"))
	const tooMany = "NOT_RUN the program answers one case a run, and a test may then have at most 1000; this one has 1001, so split it"
	wantResults(t, all[0], "AC", tooMany)
	wantResults(t, all[1], `WA case 2 (input line 3): expected "0", got "4"; 1 of 2 cases wrong, and the later ones were not run`, tooMany)
	wantResults(t, all[2], `WA case 1 (input line 1): expected "4", got "9"`, `WA case 1 (input line 1): expected "4", got "9"`)
	if _, hasMark := new(Marking).Points(all[0]); hasMark {
		t.Error("a program that was not run on every test has a mark")
	}
}

func TestAnExceptionAfterTheAnswerIsNoMissingReturn(t *testing.T) {
	g := newGrader(t, map[string]string{"t/1.in": "3 2 2 4"})
	const solves = `awk 'NR == 2 { for (;;) { differ = 0; for (i = 2; i <= NF; i++) differ += $i != $1; if (!differ) break
		first = $1; for (i = 1; i <= NF; i++) { $i = $i / 2 + (i < NF ? $(i + 1) : first) / 2; given += $i % 2; $i += $i % 2 } }
		print given + 0 }'; `
	all := runAll(t, g, limits, 2, script(solves+"echo EOFError: no line >&2; exit 1"), script(solves+"exit 1"))
	for i, want := range []*mistake.Mistake{mistake.LateException, mistake.NonZeroExit} {
		if !slices.Contains(all[i].Cause.Mistakes, want) {
			t.Errorf("%s: got %+v", all[i].Name, all[i].Cause.Advice("en"))
		}
	}
}

func TestAFailureIsExplainedAndStaysText(t *testing.T) {
	failure := build.NewFailure(build.OnlyOtherFiles, "", "{detail}, a.h", "r\x1b.docx")
	failure.Findings = append(failure.Findings, build.Finding{Problem: build.TooMuchMemory, Detail: "9 MB"}, build.Finding{Problem: build.CompilerLine, Detail: `\x1b`})
	for language, want := range map[string]string{
		"en": "only {detail}, a.h, r\\x1b.docx\nthe compiler was stopped: it needs more than 9 MB of memory\n\\x1b",
		"zh": "只有 {detail}, a.h、r\\x1b.docx\n编译器被中止：它需要超过 9 MB 的内存\n\\x1b",
	} {
		if got := Explain(failure, language); !strings.HasSuffix(got, want) {
			t.Errorf("got %s", got)
		}
	}
}
