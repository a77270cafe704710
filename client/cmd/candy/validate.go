package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/suite"
	"github.com/candyring/candyring/internal/judgefile"
)

func validateCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate PATH...",
		Short: "Check test inputs against the limits",
		Long: `List every fault in the inputs, with its position. A PATH is a file, a folder, a zip
or a tar.gz, or - for standard input.`,
		Example: `  candy validate tests.zip
  candy validate --strict data/secret`,
		Args: somePaths,
	}
	dialect := dialectFlags(cmd)
	strict := cmd.Flags().Bool("strict", false, "also demand canonical bytes: two lines a case, single spaces, LF, no BOM, no leading zeros")

	cmd.RunE = action(func(ctx context.Context, paths []string) error {
		tests := findTests(con, paths)
		defer tests.Close()
		stop := trackReading(con, "validating", tests.Tests)
		defer stop()
		cases, faults := 0, 0
		for _, test := range tests.Tests {
			fault := func(e *judgefile.Error) { faults++; con.Report(test.Input.Name, e) }
			options := judgefile.Options{Dialect: dialect(), AllFaults: true, Note: con.Notes(test.Input.Name)}
			if *strict {
				options.Strict = fault
			}
			err := test.Input.Watch(ctx, options, suite.Watcher{Read: con.Advance}, func(c *judgefile.Case) error {
				cases++
				for _, e := range c.Faults {
					fault(e)
				}
				return nil
			})
			if ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				faults++
				con.Report(test.Input.Name, err)
			}
		}
		if stop(); len(tests.Tests) == 0 {
			return nil
		}
		_, err := fmt.Printf("%s, %s, %s\n", console.Count(len(tests.Tests), "file"), console.Count(cases, "case"), console.Count(faults, "fault"))
		return err
	})
	return cmd
}
