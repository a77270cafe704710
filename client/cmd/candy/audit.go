package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
	"github.com/candyring/candyring/internal/testset"
)

func auditCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Find the wrong programs that test data would accept",
		Long: `Report which known mistakes pass every test, with a case to add against each, which corners
of the limits no test reaches, and which tests are the same. Exit 1 if a mistake survives.`,
		Example: `  candy audit tests.zip`,
		Args:    needsPaths,
	}
	dialect := dialectFlags(cmd)
	names := nameEncodingFlag(cmd)
	format := formatFlag(cmd, "text", "json")

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		set := findTests(ctx, con, paths, names)
		defer set.Close()
		if len(set.Tests) == 0 {
			return exitUnfinished, nil
		}
		stop := showReading(con, "auditing", set.Tests)
		findings, err := audit(ctx, con, localSolver(), set.Tests, dialect())
		stop()
		if err != nil {
			return 0, err
		}
		code := exitAfterReading(set, findings.Summary)
		if len(findings.Survivors) > 0 {
			code = max(code, exitFinding)
		}
		if *format == "json" {
			return code, findings.JSON(os.Stdout)
		}
		return code, findings.Text(os.Stdout)
	}
}

type jsonFindings struct {
	Survivors  []jsonSurvivor `json:"survivors"`
	Corners    []string       `json:"corners_missed"`
	Duplicates [][]string     `json:"duplicates"`
}

type jsonSurvivor struct {
	Mistake     string   `json:"mistake"`
	Explanation string   `json:"explanation"`
	Case        []uint16 `json:"case"`
}

// JSON writes the findings as one object.
func (f *auditFindings) JSON(w io.Writer) error {
	// No slice is nil, so that an empty list is written as [].
	out := jsonFindings{
		Survivors:  []jsonSurvivor{},
		Corners:    append([]string{}, f.CornersMissed...),
		Duplicates: append([][]string{}, f.Duplicates...),
	}
	for _, m := range f.Survivors {
		out.Survivors = append(out.Survivors, jsonSurvivor{m.Name, m.English.Explanation, m.Case})
	}
	return json.NewEncoder(w).Encode(out)
}

// Text writes the findings for people.
func (f *auditFindings) Text(w io.Writer) error {
	var b strings.Builder
	for _, m := range f.Survivors {
		fmt.Fprintf(&b, "passes every test: %s\n  add this case:\n", m)
		for line := range strings.Lines(string(f.format.AppendCase(nil, m.Case))) {
			b.WriteString("    " + line)
		}
	}
	if len(f.CornersMissed) > 0 {
		fmt.Fprintf(&b, "never reached: %s\n", strings.Join(f.CornersMissed, "; "))
	}
	for _, group := range f.Duplicates {
		fmt.Fprintf(&b, "the same test: %s\n", escape.Text(strings.Join(group, ", ")))
	}
	fmt.Fprintf(&b, "%s, %s: ", console.Count(f.tests, "test"), console.Count(f.validCases, "case"))
	fmt.Fprintf(&b, "%d of %d known mistakes caught\n", f.knownMistakes-len(f.Survivors), f.knownMistakes)
	_, err := io.WriteString(w, b.String())
	return err
}

// auditFindings is what an audit found.
type auditFindings struct {
	Survivors     []*mistake.Mistake
	CornersMissed []string
	Duplicates    [][]string // groups of tests with the same cases
	Summary       engine.Summary

	format                           *judgefile.Format
	tests, validCases, knownMistakes int
}

// audit finds the known mistakes that pass every test, the corners of the limits that no test reaches,
// and the tests that are the same. It writes faults to the console, and counts only the valid cases.
func audit(
	ctx context.Context, con *console.Console, solver engine.Solver,
	tests []testset.Test, dialect judgefile.Dialect,
) (*auditFindings, error) {
	wanted := dialect.ForSuite()
	a := &auditor{
		format:    dialect.Format,
		survivors: mistake.Visible(wanted),
		corners:   cornersOf(wanted.Limits),
		digest:    sha256.New(),
		groupOf:   map[string]int{},
	}
	findings := &auditFindings{format: dialect.Format, tests: len(tests), knownMistakes: len(a.survivors)}
	job := engine.Job{
		Inputs:   testset.Inputs(tests),
		Dialect:  dialect,
		Solver:   solver,
		Progress: con.Advance,
	}
	summary, err := job.Run(ctx, func(input int, event engine.Event) error {
		name := tests[input].Input.Name
		con.Event(name, event)
		switch event := event.(type) {
		case *engine.Cases:
			findings.validCases += event.Len()
			return a.addCases(ctx, event)
		case engine.Refused:
			a.refused = true
		case engine.End:
			a.endTest(name, event.Err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	findings.Summary = summary
	findings.Survivors = a.survivors
	findings.Duplicates = slices.DeleteFunc(a.groups, func(group []string) bool { return len(group) == 1 })
	for _, c := range a.corners {
		findings.CornersMissed = append(findings.CornersMissed, c.name)
	}
	return findings, nil
}

type auditor struct {
	format    *judgefile.Format
	survivors []*mistake.Mistake // that no case has revealed yet
	corners   []corner           // that no case has reached yet
	groups    [][]string         // the valid tests, grouped by their digest
	groupOf   map[string]int

	// The current test.
	digest    hash.Hash
	refused   bool
	canonical []byte
}

func (a *auditor) addCases(ctx context.Context, cases *engine.Cases) error {
	for i, right := range cases.Solutions {
		if err := ctx.Err(); err != nil {
			return err
		}
		circle := cases.Circle(i)
		a.canonical = a.format.AppendCase(a.canonical[:0], circle)
		a.digest.Write(a.canonical)
		a.corners = slices.DeleteFunc(a.corners, func(c corner) bool { return c.reachedBy(circle) })
		a.survivors = mistake.Survivors(a.survivors, a.format, circle, right)
	}
	return nil
}

func (a *auditor) endTest(name string, err error) {
	valid := err == nil && !a.refused
	digest := string(a.digest.Sum(nil))
	a.digest.Reset()
	a.refused = false
	if !valid {
		return
	}
	group, seen := a.groupOf[digest]
	if !seen {
		group = len(a.groups)
		a.groupOf[digest] = group
		a.groups = append(a.groups, nil)
	}
	a.groups[group] = append(a.groups[group], escape.Unicode(name))
}

// A corner is an extreme that good test data reaches.
type corner struct {
	name      string
	reachedBy func(circle []uint16) bool
}

// cornersOf lets a test reach a corner by going past it, since input may have wider limits than a suite.
func cornersOf(l candy.Limits) []corner {
	return []corner{
		{fmt.Sprint("N = ", l.MinChildren), func(c []uint16) bool { return len(c) <= l.MinChildren }},
		{fmt.Sprint("N = ", l.MaxChildren), func(c []uint16) bool { return len(c) >= l.MaxChildren }},
		{fmt.Sprint("count = ", l.MinCount), func(c []uint16) bool { return int(slices.Min(c)) <= l.MinCount }},
		{fmt.Sprint("count = ", l.MaxCount), func(c []uint16) bool { return int(slices.Max(c)) >= l.MaxCount }},
		{"all equal at the start", func(c []uint16) bool { return slices.Min(c) == slices.Max(c) }},
	}
}
