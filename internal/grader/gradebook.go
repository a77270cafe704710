// Package grader judges a class against the right answers. Neither the server nor the SDK imports it.
//
// A [Selection] names the contestants. [Grader.Grade] reads each test once, and fills a [Gradebook] from
// answer files, saved outputs or programs. A [Judge] runs one program on one test, and holds the rule for a
// second run. A [Search] uses a Judge to find the smallest case that a program fails, for candy stress.
//
// The packages below this one are the steps of grading, in this order:
//
//   - submission finds each contestant's files in a download;
//   - roster finds the row that gets each contestant's mark;
//   - build compiles the sources, and runner runs the programs under limits;
//   - report writes the results.
package grader

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Gradebook holds every contestant's result on every test.
type Gradebook struct {
	Tests       []string // their names
	Contestants []*Contestant
	// Unreadable counts the tests and output files that could not be read.
	Unreadable int
	// Format is that of the tests. Limits is nil if no program was run.
	Format  *judgefile.Format
	Limits  *runner.Limits
	Marking Marking
	// Absent are those on the roster who handed in nothing. They have no results.
	Absent []*Contestant
}

// A Contestant is a program or a set of files, with a result for each test.
type Contestant struct {
	Name string
	ID   string // from a class's download; usually empty
	// Submission is nil unless the contestant is from a download.
	Submission *submission.Submission
	// Source is the file at which the graded program starts, and Programs is how many were built.
	Source          string
	Programs        int
	UnbuiltPrograms int
	// Files holds that program's sources, or else those that did not build. Toolchain says what built it.
	Files     build.Files
	Toolchain string
	// Unbuilt is why some or all files did not build. It is nil if there were none, or if no test was failed.
	Unbuilt *build.Failure
	Results []Result
	Diagnosis
	Review []Reason
	// SameCode holds all whose program has the same tokens, this contestant too.
	SameCode []*Contestant
}

// A Diagnosis is what is known of why a program fails.
type Diagnosis struct {
	Cause            diagnose.Cause
	Example          *diagnose.Example // nil unless examples are wanted and the contestant failed a test
	build.Inspection                   // of the example
}

// Valid returns the number of tests that count towards a mark.
func (c *Contestant) Valid() int { return len(c.Results) - c.Count(check.Invalid) }

// IsJudged reports whether the results make a mark. They do
// not after a failure of ours, or with no valid test.
func (c *Contestant) IsJudged() bool {
	return c.Valid() > 0 && !slices.ContainsFunc(c.Results, func(r Result) bool { return r.OurFailure })
}

// Count returns the number of results with this verdict.
func (c *Contestant) Count(verdict check.Verdict) int {
	n := 0
	for _, r := range c.Results {
		if r.Verdict == verdict {
			n++
		}
	}
	return n
}

// Passed reports whether every test was accepted.
func (c *Contestant) Passed() bool { return c.Count(check.Accepted) == len(c.Results) }

// A Result is one contestant's result on one test.
type Result struct {
	check.Result
	Usage *runner.Usage // nil if no program was run
	// Outcome is the zero value if no program was run.
	Outcome runner.Outcome
	// Cases is 0, or else how many of the test's cases were run one by one, up to the first that failed.
	Cases   int
	Skipped bool // because of FailFast
	// Erratic means that the program was run twice, and that the runs differed. Detail says how.
	Erratic bool
	// OurFailure means that the verdict is NOT_RUN through no fault of the contestant.
	OurFailure bool
}

func newResult(verdict check.Verdict, detail string) Result {
	return Result{Result: check.Result{Verdict: verdict, Detail: detail}}
}

func skippedResult() Result {
	r := newResult(check.NotRun, "skipped after an earlier failure")
	r.Skipped = true
	return r
}

// DefaultPoints is a full mark, unless the teacher or the roster gives another.
const DefaultPoints = 100

// A Marking turns results into points. The zero value gives the share of DefaultPoints.
type Marking struct {
	Full         float64
	AllOrNothing bool
}

// Points rounds down to a hundredth.
// There are none if the contestant was not judged, or had nothing to judge.
func (m Marking) Points(c *Contestant) (points float64, ok bool) {
	accepted := c.Count(check.Accepted)
	if !c.IsJudged() || slices.Contains(c.Review, NoSource) {
		return 0, false
	}
	if m.AllOrNothing && accepted < c.Valid() {
		return 0, true
	}
	// Whole numbers keep 0.29 from being rounded down to 0.28.
	millionths := int64(math.Round(cmp.Or(m.Full, DefaultPoints) * 1e6))
	hundredths := millionths * int64(accepted) / int64(c.Valid()) / 1e4
	return float64(hundredths) / 100, true
}

// Marks returns those for a roster, with no feedback yet.
func (b *Gradebook) Marks() (marks []roster.Mark) {
	for i, c := range b.Contestants {
		if points, ok := b.Marking.Points(c); ok {
			marks = append(marks, roster.Mark{Contestant: i, Points: points})
		}
	}
	return marks
}

// A Reason is why the teacher should look at a contestant. None changes a mark.
type Reason string

// The reasons, spelled as in reports.
const (
	NoSource        Reason = "no-source"
	SeveralPrograms Reason = "several-programs"
	NotJudged       Reason = "not-judged"
	Late            Reason = "late"
	ConstantOutput  Reason = "constant-output"
	SameCode        Reason = "same-code"
	NotOnRoster     Reason = "not-on-roster"
	AlreadyMarked   Reason = "already-marked"
	NothingHandedIn Reason = "nothing-handed-in"
)

// Reasons lists them in the order of reports.
var Reasons = []Reason{
	NoSource, SeveralPrograms, NotJudged, Late, ConstantOutput, SameCode,
	NotOnRoster, AlreadyMarked, NothingHandedIn,
}

// AddReason adds a reason, if it holds.
func (c *Contestant) AddReason(reason Reason, holds bool) {
	if holds {
		c.Review = append(c.Review, reason)
	}
	inOrder := func(a, b Reason) int { return slices.Index(Reasons, a) - slices.Index(Reasons, b) }
	slices.SortFunc(c.Review, inOrder)
}

// reviewOutputs looks for one output on tests whose answers differ. It takes a digest of each test's answers.
func (c *Contestant) reviewOutputs(evidence []diagnose.Evidence, answers []uint32) {
	differs := false
	for _, e := range evidence {
		if !e.Result.Answered() {
			return
		}
		differs = differs || answers[e.Test] != answers[evidence[0].Test]
	}
	c.AddReason(ConstantOutput, differs && ignoresInput(evidence))
}

func (b *Gradebook) review() {
	byCode := map[string][]*Contestant{}
	for _, c := range b.Contestants {
		hasNoOutput := c.Submission != nil && c.Valid() > 0 && c.Count(check.Missing) == c.Valid()
		c.AddReason(NoSource, c.Unbuilt != nil && c.Unbuilt.NoSource || hasNoOutput)
		c.AddReason(SeveralPrograms, c.Programs+c.UnbuiltPrograms > 1)
		c.AddReason(NotJudged, !c.IsJudged())
		c.AddReason(Late, c.Submission != nil && c.Submission.IsLate)
		if code := c.Files.Fingerprint(c.MainFile()); code != "" {
			byCode[code] = append(byCode[code], c)
		}
	}
	for _, group := range byCode {
		for _, c := range group {
			c.SameCode = group
			c.AddReason(SameCode, len(group) > 1)
		}
	}
}

// MainFile is Source, or the largest source if none was built. It may be empty.
func (c *Contestant) MainFile() string {
	largest := c.Source
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if c.Source == "" && build.IsSource(name) && len(c.Files[name]) > len(c.Files[largest]) {
			largest = name
		}
	}
	return largest
}
