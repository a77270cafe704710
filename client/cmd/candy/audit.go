package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/audit"
	"github.com/candyring/candyring/client/internal/console"
)

func auditCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit PATH...",
		Short: "Find the wrong programs that test data would accept",
		Long: `Report which known mistakes pass every test, with a case to add against each, which corners
of the limits no test reaches, and which tests are the same. Exit 1 if a mistake survives.`,
		Example: `  candy audit tests.zip`,
		Args:    somePaths,
	}
	dialect, format := dialectFlags(cmd), formatFlag(cmd, "text", "json")

	cmd.RunE = action(func(ctx context.Context, paths []string) error {
		tests := findTests(con, paths)
		defer tests.Close()
		if len(tests.Tests) == 0 {
			return nil
		}
		stop := trackReading(con, "auditing", tests.Tests)
		findings, err := audit.Run(ctx, con, tests.Tests, dialect())
		if stop(); err != nil {
			return err
		}
		if len(findings.Survivors) > 0 {
			con.Raise(console.Finding)
		}
		if *format == "json" {
			return findings.JSON(os.Stdout)
		}
		return findings.Text(os.Stdout)
	})
	return cmd
}
