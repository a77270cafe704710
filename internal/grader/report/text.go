package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/runner"
)

// maxListed is the most tests that a text report shows one by one.
const maxListed = 60

// Text writes the gradebook for people. If there is one contestant, the report
// has a row for each test. Otherwise it has a row for each contestant.
func Text(out io.Writer, book *grader.Gradebook, language string, colour bool) error {
	t := newTextReport(out, book, colour)
	t.language = language
	if len(book.Contestants) == 1 {
		t.writeTests(book.Contestants[0])
	} else {
		t.writeContestants(book.Contestants)
		t.writeTallies(tallies(book))
	}
	return t.w.Flush()
}

// Part writes the rows of the contestants who were finished when a run was interrupted, out of a total.
func Part(out io.Writer, book *grader.Gradebook, total int, colour bool) error {
	t := newTextReport(out, book, colour)
	fmt.Fprintf(t.w, "INTERRUPTED: this is only a part, the %d of %s who were finished\n",
		len(book.Contestants), console.Count(total, "contestant"))
	t.writeScores(book.Contestants)
	return t.w.Flush()
}

type textReport struct {
	w        *bufio.Writer
	tests    []string
	names    map[*grader.Contestant]string
	colour   bool
	language string
	// points has a column, with its heading under nil, if the teacher has said how to mark.
	points map[*grader.Contestant]string
}

func newTextReport(out io.Writer, book *grader.Gradebook, colour bool) textReport {
	t := textReport{w: bufio.NewWriter(out), tests: book.Tests, names: labels(book), colour: colour}
	if book.Marking != (grader.Marking{}) {
		t.points = map[*grader.Contestant]string{nil: "points"}
		for _, c := range book.Contestants {
			t.points[c] = pointsOf(book, c)
		}
	}
	return t
}

func (t textReport) writeTests(c *grader.Contestant) {
	var rows [][]cell
	var hidden, skipped int
	for i, r := range c.Results {
		switch {
		case r.Verdict == check.Accepted && !r.Erratic && len(t.tests) > maxListed:
		case r.Verdict == check.CompileError:
		case r.Skipped:
			skipped++
		case len(rows) == maxListed:
			hidden++
		default:
			cpu, memory := usageCells(r.Usage)
			name := left(escape.Text(t.tests[i]))
			rows = append(rows, []cell{name, t.verdictCell(r.Verdict), cpu, memory, left(r.Detail)})
		}
	}
	writeTable(t.w, rows)
	if i := slices.IndexFunc(c.Results, isCompileError); i >= 0 {
		t.writeFinding("", c.Results[i], i, c.Count(check.CompileError))
	}
	if hidden > 0 {
		fmt.Fprintf(t.w, "and %d more; --format json lists all\n", hidden)
	}
	if skipped > 0 {
		fmt.Fprintf(t.w, "%s skipped by --fail-fast\n", console.Count(skipped, "test"))
	}
	t.writeChoice("", c)
	t.writeDiagnosis("", c)
	if points := t.points[c]; points != "" {
		fmt.Fprintln(t.w, "points:", points)
	}
	fmt.Fprintf(t.w, "%d of %s accepted\n", c.Count(check.Accepted), console.Count(len(t.tests), "test"))
}

func isCompileError(r grader.Result) bool { return r.Verdict == check.CompileError }

func (t textReport) writeScores(contestants []*grader.Contestant) {
	rows := [][]cell{
		{left("program"), right("score"), right(t.points[nil]), right("time"), right("memory"), left("tests")},
	}
	for _, c := range contestants {
		score := right(fmt.Sprintf("%d/%d", c.Count(check.Accepted), len(t.tests)))
		if !c.IsJudged() {
			score = right("none")
		}
		cpu, memory := usageCells(highestUsage(c.Results))
		// The last column needs no width, because nothing is aligned after it.
		rows = append(rows, []cell{left(t.names[c]), score, right(t.points[c]), cpu, memory, {text: t.overview(c)}})
	}
	writeTable(t.w, rows)
	if len(t.tests) <= maxListed {
		t.writeLegend(contestants)
	}
}

func (t textReport) writeContestants(contestants []*grader.Contestant) {
	t.writeScores(contestants)
	passed := 0
	for _, c := range contestants {
		if c.Passed() {
			passed++
		}
		if slices.ContainsFunc(c.Results, needsWords) || len(c.Cause.Mistakes) > 0 {
			t.writeFailures(c)
		}
	}
	fmt.Fprintf(t.w, "\n%d of %d programs passed every test\n", passed, len(contestants))
}

// needsWords reports whether a result says something about the contestant that its mark does not show.
func needsWords(r grader.Result) bool { return r.Verdict.Failed() || r.Erratic }

var marks = map[check.Verdict]string{
	check.Accepted:     ".",
	check.WrongAnswer:  "W",
	check.TimeLimit:    "T",
	check.MemoryLimit:  "M",
	check.RuntimeError: "R",
	check.OutputLimit:  "O",
	check.CompileError: "C",
	check.Missing:      "?",
	check.Invalid:      "!",
	check.NotRun:       "-",
}

// overview returns a mark for each test, in groups of ten.
// For many tests, it returns a count of each verdict.
func (t textReport) overview(c *grader.Contestant) string {
	var b strings.Builder
	if len(t.tests) > maxListed {
		for _, i := range firstOfEachVerdict(c) {
			verdict := c.Results[i].Verdict
			fmt.Fprintf(&b, "%d %s  ", c.Count(verdict), t.verdictCell(verdict).text)
		}
		return b.String()
	}
	for i, r := range c.Results {
		b.WriteString(t.paint(r.Verdict, marks[r.Verdict]))
		if i%10 == 9 {
			b.WriteByte(' ')
		}
	}
	return b.String()
}

// writeLegend explains the marks that the table uses.
func (t textReport) writeLegend(contestants []*grader.Contestant) {
	var verdicts []check.Verdict
	for _, c := range contestants {
		for _, r := range c.Results {
			verdicts = append(verdicts, r.Verdict)
		}
	}
	slices.Sort(verdicts)
	var legend []string
	for _, verdict := range slices.Compact(verdicts) {
		legend = append(legend, t.paint(verdict, marks[verdict])+" "+string(verdict))
	}
	fmt.Fprintf(t.w, "(%s)\n", strings.Join(legend, "  "))
}

// writeFailures shows a contestant's first failure of each
// kind, and the first test that only a second run passed.
// It leaves out invalid tests, which were reported when they were read.
func (t textReport) writeFailures(c *grader.Contestant) {
	fmt.Fprintf(t.w, "\n%s\n", t.names[c])
	for _, i := range firstOfEachVerdict(c) {
		r := c.Results[i]
		if !r.Verdict.Failed() || r.Skipped {
			continue
		}
		t.writeFinding("  ", r, i, c.Count(r.Verdict))
	}
	var secondChances []int
	for i, r := range c.Results {
		if r.Erratic && r.Verdict == check.Accepted {
			secondChances = append(secondChances, i)
		}
	}
	if len(secondChances) > 0 {
		t.writeFinding("  ", c.Results[secondChances[0]], secondChances[0], len(secondChances))
	}
	t.writeChoice("  ", c)
	t.writeDiagnosis("  ", c)
}

// writeChoice says which file was graded, if the contestant handed in others too.
func (t textReport) writeChoice(indent string, c *grader.Contestant) {
	if c.Programs > 1 && c.Source != "" {
		fmt.Fprintf(t.w, "%sgraded %s, the best of %d programs\n", indent, escape.Text(c.Source), c.Programs)
	}
	if c.Unbuilt != nil && !slices.ContainsFunc(c.Results, isCompileError) {
		detail := strings.ReplaceAll(grader.Explain(c.Unbuilt, "en"), "\n", "\n    "+indent)
		fmt.Fprintf(t.w, "%sother files did not build: %s\n", indent, detail)
	}
}

func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", " / ") }

func (t textReport) writeDiagnosis(indent string, c *grader.Contestant) {
	if e := c.Example; e != nil {
		const maxInput = 600 // characters, which any case within the contest's limits fits in
		got := escape.QuoteLine(strings.TrimSpace(e.Result.Output.Text))
		switch {
		case e.Result.BadExit && e.Result.Output.Text != "":
			got += " and then RE"
		case e.Result.Verdict != check.WrongAnswer:
			got = string(e.Result.Verdict)
		}
		fmt.Fprintf(t.w, "%ssmallest failing input: %s; expected \"%s\", got %s\n",
			indent, escape.Shorten(oneLine(e.Input), maxInput), oneLine(e.Expected), got)
	}
	diagnosis := c.Diagnosis
	if slices.ContainsFunc(c.Results, isCompileError) {
		diagnosis.Location = nil // The compiler has just said it.
	}
	for _, line := range findingsOf(diagnosis, t.language) {
		fmt.Fprintf(t.w, "%s%s\n", indent, line)
	}
}

func (t textReport) writeTallies(all []tally) {
	var counts []string
	for _, tally := range all {
		counts = append(counts, fmt.Sprintf("%s (%d)", tally.mistake.Name, len(tally.contestants)))
	}
	if len(counts) > 0 {
		fmt.Fprintf(t.w, "causes: %s\n", strings.Join(counts, ", "))
	}
}

// writeFinding shows the result on one test, which stands for count tests.
func (t textReport) writeFinding(indent string, r grader.Result, test, count int) {
	if isCompileError(r) {
		detail := strings.ReplaceAll(r.Detail, "\n", "\n    "+indent)
		fmt.Fprintf(t.w, "%s%s: %s\n", indent, t.verdictCell(r.Verdict).text, detail)
		return
	}
	where := escape.Text(t.tests[test])
	if count > 1 {
		where += fmt.Sprintf(" and %d more", count-1)
	}
	fmt.Fprintf(t.w, "%s%s on %s: %s\n", indent, t.verdictCell(r.Verdict).text, where, r.Detail)
}

// firstOfEachVerdict returns the tests on which a contestant first got each verdict.
func firstOfEachVerdict(c *grader.Contestant) []int {
	var tests []int
	seen := map[check.Verdict]bool{}
	for i, r := range c.Results {
		if !seen[r.Verdict] {
			tests = append(tests, i)
		}
		seen[r.Verdict] = true
	}
	return tests
}

func highestUsage(results []grader.Result) *runner.Usage {
	var highest runner.Usage
	for _, r := range results {
		if r.Usage != nil {
			highest = highest.Max(*r.Usage)
		}
	}
	return &highest
}

// usageCells returns empty cells for what was not measured.
func usageCells(usage *runner.Usage) (cpu, memory cell) {
	if usage == nil {
		return cpu, memory
	}
	cpu = right(fmt.Sprintf("%d ms", usage.CPU.Milliseconds()))
	if usage.Peak > 0 {
		memory = right(fmt.Sprintf("%.1f MB", float64(usage.Peak)/(1<<20)))
	}
	return cpu, memory
}

func (t textReport) verdictCell(verdict check.Verdict) cell {
	return cell{text: t.paint(verdict, string(verdict)), width: len(verdict)}
}

// paint gives some text the colour of a verdict, if the report has colour.
func (t textReport) paint(verdict check.Verdict, text string) string {
	const (
		red    = "\x1b[31m"
		green  = "\x1b[32m"
		yellow = "\x1b[33m"
		reset  = "\x1b[0m"
	)
	switch {
	case !t.colour:
		return text
	case verdict == check.Accepted:
		return green + text + reset
	case verdict == check.WrongAnswer || verdict == check.RuntimeError:
		return red + text + reset
	}
	return yellow + text + reset
}
