package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/testset"
)

func validateCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Check test inputs against the limits",
		Long: `List every fault in the inputs, with its position. A PATH is a file, a folder,
an archive, or - for standard input.`,
		Example: `  candy validate tests.zip
  candy validate --strict data/secret`,
		Args: needsPaths,
	}
	dialect := dialectFlags(cmd)
	names := nameEncodingFlag(cmd)
	strict := cmd.Flags().Bool("strict", false,
		"also demand canonical bytes: two lines a case, single spaces, LF, no BOM, no leading zeros")

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		set := findTests(ctx, con, paths, names)
		defer set.Close()
		if len(set.Tests) == 0 {
			return exitUnfinished, nil
		}
		stop := showReading(con, "validating", set.Tests)
		summary, err := validate(ctx, con, set.Tests, dialect(), *strict)
		stop()
		if err != nil {
			return 0, err
		}
		_, err = fmt.Printf("%s, %s, %s\n",
			console.Count(len(set.Tests), "file"),
			console.Count(summary.Cases, "case"),
			console.Count(summary.Faults+summary.Unreadable, "fault"))
		return exitAfterReading(set, summary), err
	}
}

// validate writes each fault to the console. With strict, a difference from the canonical form is one too.
func validate(
	ctx context.Context, con *console.Console, tests []testset.Test, dialect judgefile.Dialect, strict bool,
) (engine.Summary, error) {
	job := engine.Job{
		Inputs:    testset.Inputs(tests),
		Dialect:   dialect,
		AllFaults: true,
		Strict:    strict,
		Progress:  con.Advance,
	}
	return job.Run(ctx, func(input int, event engine.Event) error {
		con.Event(tests[input].Input.Name, event)
		return nil
	})
}
