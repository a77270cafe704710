package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/stress"
)

func stressCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stress --run CMD",
		Short: "Find the smallest case that a program fails",
		Long: `Run a program on one case after another: those of gen --suite, then small circles, then
random ones. Shrink the first that it fails, and name the likely cause if it is a known one.

` + runHelp,
		Example: `  candy stress --run ./a.out
  candy stress --run 'python3 solution.py' --cases 300`,
		Args: cobra.NoArgs,
	}
	search := &stress.Search{Console: con}
	dialect, limits, format := dialectFlags(cmd), runFlags(cmd), formatFlag(cmd, "text", "json")
	commands := cmd.Flags().StringArray("run", nil, "test the program that this `CMD` starts")
	cmd.Flags().IntVar(&search.Cases, "cases", 2000, "how many cases to try")
	cmd.Flags().Uint64Var(&search.Seed, "seed", 1, "the seed that decides the random cases")
	_ = cmd.MarkFlagRequired("run")

	cmd.RunE = action(func(ctx context.Context, _ []string) (err error) {
		if search.Cases < 1 {
			return usageError("--cases must be at least 1")
		}
		if len(*commands) > 1 {
			return usageError("stress takes one --run")
		}
		if search.Program, err = programOf((*commands)[0]); err != nil {
			return err
		}
		if search.Limits, err = limits(); err != nil {
			return err
		}
		noteCaveat(con)
		search.Dialect = dialect()
		outcome, err := search.Run(ctx)
		if err != nil {
			return err
		}
		if outcome.Failure != nil {
			con.Raise(console.Finding)
		}
		if *format == "json" {
			return outcome.JSON(os.Stdout)
		}
		return outcome.Text(os.Stdout, search.Program)
	})
	return cmd
}
