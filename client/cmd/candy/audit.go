package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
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
