package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/report"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/mistake"
)

type stressOutput struct{ format, language *string }

func stressCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "stress (--source FILE | --run CMD)",
		Short: "Find the smallest case that a program fails",
		Long: `Run a program on one case after another: those of gen --suite, then small circles, then
random ones. In a format with several cases to a file, try such files too.
Shrink the first that it fails, and name the likely cause if it is a known one.

` + runHelp,
		Example: `  candy stress --source solution.cpp
  candy stress --run 'python3 solution.py' --cases 300`,
		Args: cobra.NoArgs,
	}
	search := &grader.Search{Console: con}
	dialect := dialectFlags(cmd)
	limits := limitFlags(cmd, judgesMemory)
	out := stressOutput{formatFlag(cmd, "text", "json"), languageFlag(cmd, "language of explanations")}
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
		if err := sources.check(false); err != nil {
			return 0, err
		}
		search.Judge = &grader.Judge{Runner: runner.New(1)}
		defer search.Judge.Runner.Close()
		if search.Judge.Limits, err = limits(); err != nil {
			return 0, err
		}
		search.Dialect = dialect()
		if len(sources.paths) > 0 {
			return stressSource(ctx, search, sources, out, replayOfSource(cmd, sources))
		}
		program, err := parseRunFlag((*commands)[0])
		if err != nil {
			return 0, err
		}
		search.Name = program.Name
		search.Judge.Program.Command.Args = program.Args
		return runSearch(ctx, search, out, program.Args)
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
	ctx context.Context, search *grader.Search, sources *sourceFlags, out stressOutput, replay []string,
) (exitCode, error) {
	path := sources.paths[0]
	class, err := submission.FromSource(ctx, path)
	if err != nil {
		return 0, err
	}
	defer class.Close()
	options := build.Options{Limits: search.Judge.Limits, NoSandbox: sources.noSandbox}
	builder, err := grader.NewBuilder(ctx, search.Judge.Runner, sources.paths, options)
	if err != nil {
		return 0, err
	}
	defer builder.Close()
	entries, err := grader.Build(ctx, search.Console, builder, class.Submissions, 1)
	if err != nil {
		return 0, err
	}
	search.Name = path
	if search.Judge.Program, err = onlyProgram(search.Console, entries[0], *out.language); err != nil {
		return 0, err
	}
	return runSearch(ctx, search, out, replay)
}

func onlyProgram(con *console.Console, e grader.Entry, language string) (build.Program, error) {
	needsWindows := func(p build.Program) bool { return p.NeedsWindows }
	buildsOnWindows := slices.ContainsFunc(e.Programs, needsWindows)
	e.Programs = slices.DeleteFunc(e.Programs, needsWindows)
	switch {
	case e.Err != nil:
		return build.Program{}, e.Err
	case len(e.Programs) == 1:
		return e.Programs[0], nil
	case len(e.Programs) == 0:
		for line := range strings.SplitSeq(grader.Explain(e.Failure, "en"), "\n") {
			con.Print(line)
		}
		if buildsOnWindows {
			advice := mistake.WindowsOnly.In(language)
			con.Print("note: " + advice.Explanation + " " + advice.Fix)
		}
		return build.Program{}, errors.New(e.Name + " cannot be built")
	}
	var sources []string
	for _, p := range e.Programs {
		sources = append(sources, p.Source)
	}
	return build.Program{}, fmt.Errorf("%s holds several programs, and stress tests one: %s",
		e.Name, strings.Join(sources, ", "))
}

func runSearch(
	ctx context.Context, search *grader.Search, out stressOutput, replay []string,
) (exitCode, error) {
	outcome, err := search.Run(ctx)
	if err != nil {
		return 0, err
	}
	code := exitOK
	if outcome.Failure != nil {
		code = exitFinding
	}
	if *out.format == "json" {
		return code, report.StressJSON(os.Stdout, outcome, *out.language)
	}
	return code, report.StressText(os.Stdout, outcome, *out.language, replay)
}
