// Package check compares an output with the right answers, and names the verdicts.
//
// Start a [Comparison] on the output, give it the answers with Expect as they become known, and call Finish.
// The [Result] has the verdict by tokens, as a judge would give it. It also has a [Reading]: the
// numbers that a forgiving reader finds, which diagnosis and --lenient work from.
package check

import (
	"strings"
)

// A Verdict is the judgement of one test.
type Verdict string

// The verdicts, spelled as in reports.
const (
	Accepted     Verdict = "AC"
	WrongAnswer  Verdict = "WA"
	TimeLimit    Verdict = "TLE"
	MemoryLimit  Verdict = "MLE"
	RuntimeError Verdict = "RE"
	OutputLimit  Verdict = "OLE"
	CompileError Verdict = "CE"      // there is no program
	Missing      Verdict = "MISSING" // there is no output file
	Invalid      Verdict = "INVALID" // the test is bad
	NotRun       Verdict = "NOT_RUN" // the program could not be started, or the test was skipped
)

// Failed reports whether the verdict counts against the contestant. A bad test does not.
func (v Verdict) Failed() bool { return v != Accepted && v != Invalid }

// Tested reports whether the verdict says anything about how the contestant plays.
func (v Verdict) Tested() bool {
	return v != Missing && v != Invalid && v != NotRun && v != CompileError
}

// Ended reports whether the program ended by itself, with any exit status.
func (r Result) Ended() bool {
	return r.Verdict == Accepted || r.Verdict == WrongAnswer || r.Verdict == RuntimeError && r.BadExit
}

// Answered reports whether the program ended by itself, and printed enough numbers for an answer.
func (r Result) Answered() bool { return r.Ended() && r.Reading.Answers != "" }

// Forgive accepts a right answer whatever text is round it, and whatever the exit status was.
func (r *Result) Forgive() {
	if r.Verdict == Accepted || !r.Answered() || !r.Reading.Right {
		return
	}
	var habits []string
	if r.Reading.ExtraText {
		habits = append(habits, "extra output")
	}
	if r.Reading.Fraction {
		habits = append(habits, "a fraction in the answer")
	}
	if r.BadExit {
		habits = append(habits, "a non-zero exit status")
	}
	r.Verdict = Accepted
	r.Forgiven = true
	r.Detail = "let pass: " + strings.Join(habits, ", ")
}
