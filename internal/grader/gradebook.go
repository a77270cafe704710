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
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/grader/build"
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
