package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
)

// StressJSON writes the outcome of a search as one object.
func StressJSON(w io.Writer, o grader.Outcome, language string) error {
	type failure struct {
		Case     []uint16      `json:"case"`
		Verdict  check.Verdict `json:"verdict"`
		Expected string        `json:"expected"`
		Actual   string        `json:"actual"`
		jsonDiagnosis
	}
	out := struct {
		Passed  int      `json:"passed"`
		Failure *failure `json:"failure,omitempty"`
	}{Passed: o.Passed}
	if f := o.Failure; f != nil {
		out.Failure = &failure{
			Case:     f.Case(),
			Verdict:  f.Result.Verdict,
			Expected: strings.TrimSpace(f.Example.Expected),
			Actual:   escape.Text(f.Result.Output.Start),

			jsonDiagnosis: diagnosisJSON(f.Diagnosis, language),
		}
	}
	return json.NewEncoder(w).Encode(out)
}

// StressText writes it for people, with a way to replay a failure. That pipes the case into a command.
func StressText(w io.Writer, o grader.Outcome, language string, command []string) error {
	f := o.Failure
	if f == nil {
		_, err := fmt.Fprintf(w, "no failure: %s passed\n", console.Count(o.Passed, "case"))
		return err
	}
	var b strings.Builder
	line := func(label, text string) { fmt.Fprintf(&b, "%-14s%s\n", label, text) }
	fmt.Fprintf(&b, "%s after %s passed\n", f.Result.Verdict, console.Count(o.Passed, "case"))
	lines := func(label, text string) {
		for text := range strings.Lines(text) {
			line(label, escape.Text(strings.TrimSpace(text)))
			label = ""
		}
	}
	lines("input:", f.Example.Input)
	lines("expected:", f.Example.Expected)
	actual := f.Result.Output.Start
	if len(f.Example.Circles) > 1 {
		actual, _ = firstLines(f.Result.Output.Text)
		lines("actual:", cmp.Or(actual, "nothing"))
		line("note:", "each of these cases passes in a file of its own")
	} else {
		line("actual:", cmp.Or(escape.Text(actual), "nothing"))
	}
	if f.Result.Verdict != check.WrongAnswer {
		line("verdict:", f.Result.Detail)
	}
	for _, found := range findingsOf(f.Diagnosis, language) {
		line(found.label, found.text)
	}
	replay := fmt.Sprintf("printf '%s' | %s", f.Example.Input, shellquote.Join(command...))
	line("replay:", escape.Text(replay))
	_, err := io.WriteString(w, b.String())
	return err
}
