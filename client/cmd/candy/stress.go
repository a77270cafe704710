package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/build"
	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/grade"
	"github.com/candyring/candyring/client/internal/roster"
	"github.com/candyring/candyring/client/internal/stress"
	"github.com/candyring/candyring/internal/generate"
)

func stressCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "stress (--source FILE | --run CMD)",
		Short: "Find the smallest case that a program fails",
		Long: `Run a program on one case after another: those of gen --suite, then small circles, then
random ones. Shrink the first that it fails, and name the likely cause if it is a known one.

` + runHelp,
		Example: `  candy stress --source solution.cpp
  candy stress --run 'python3 solution.py' --cases 300`,
		Args: cobra.NoArgs,
	}
	search := &stress.Search{Console: con}
	dialect := dialectFlags(cmd)
	limits := runFlags(cmd)
	format := formatFlag(cmd, "text", "json")
	sources := newSourceFlags(cmd, "build and test the program in this `file`")
	commands := cmd.Flags().StringArray("run", nil, "test the program that this `CMD` starts")
	cmd.Flags().IntVar(&search.Cases, "cases", 2000, "how many cases to try")
	cmd.Flags().Uint64Var(&search.Seed, "seed", generate.DefaultSeed, "the seed that decides the random cases")
	cmd.MarkFlagsOneRequired("source", "run")

	return cmd, func(ctx context.Context, _ []string) (code exitCode, err error) {
		if search.Cases < 1 {
			return 0, usageError("--cases must be at least 1")
		}
		if len(*commands)+len(sources.paths) > 1 {
			return 0, usageError("stress takes one --source or one --run")
		}
		if err := sources.check(); err != nil {
			return 0, err
		}
		if search.Limits, err = limits(); err != nil {
			return 0, err
		}
		search.Dialect = dialect()
		if len(sources.paths) > 0 {
			return stressSource(ctx, search, sources, *format, replayOfSource(cmd, sources))
		}
		if search.Program, err = parseRunFlag((*commands)[0]); err != nil {
			return 0, err
		}
		return runSearch(ctx, search, *format, search.Program.Command.Args)
	}
}

// replayOfSource returns a command that judges the source
// on standard input, since the built program does not last.
func replayOfSource(cmd *cobra.Command, sources *sourceFlags) []string {
	replay := []string{"candy", "grade", "-", "--source", sources.paths[0]}
	for _, name := range []string{"no-sandbox", "input-format", "limits", "time-limit", "memory-limit"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed {
			replay = append(replay, "--"+name+"="+flag.Value.String())
		}
	}
	return replay
}

func stressSource(
	ctx context.Context, search *stress.Search, sources *sourceFlags, format string, replay []string,
) (exitCode, error) {
	path := sources.paths[0]
	class, err := roster.FromSource(ctx, path)
	if err != nil {
		return 0, err
	}
	defer class.Close()
	builder, err := sources.newBuilder(ctx, search.Limits, nil)
	if err != nil {
		return 0, err
	}
	defer builder.Close()
	programs, err := grade.Build(ctx, search.Console, builder, class.Submissions, 1)
	if err != nil {
		return 0, err
	}
	search.Program = programs[0]
	if failure, failed := errors.AsType[*build.Failure](search.Program.Unbuilt); failed {
		for line := range strings.SplitSeq(failure.Detail, "\n") {
			search.Console.Print(line)
		}
		return 0, errors.New(path + " cannot be built")
	}
	if search.Program.Unbuilt != nil {
		return 0, search.Program.Unbuilt
	}
	return runSearch(ctx, search, format, replay)
}

func runSearch(ctx context.Context, search *stress.Search, format string, replay []string) (exitCode, error) {
	noteUnenforcedLimits(search.Console, search.Limits)
	outcome, err := search.Run(ctx)
	if err != nil {
		return 0, err
	}
	code := exitOK
	if outcome.Failure != nil {
		code = exitFinding
	}
	if format == "json" {
		return code, outcome.JSON(os.Stdout)
	}
	return code, outcome.Text(os.Stdout, replay)
}
