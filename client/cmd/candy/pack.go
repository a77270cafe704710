package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/pack"
	"github.com/candyring/candyring/internal/testset"
)

func packCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "pack [PATH...] --format kattis|fps -o FILE",
		Short: "Write the whole problem for a judge to import",
		Long: `Write the Lanqiao problem with its statement, limits, tests and solutions. kattis is a zip for
Kattis and DOMjudge. fps is an XML file for HUSTOJ, Hydro and QingdaoU. The same arguments
give the same bytes. The tests are those at each PATH, or else the suite.`,
		Example: `  candy pack --format kattis -o candy.zip
  candy pack --format fps --lang zh --seed 2026 -o candy.xml
  candy pack my-tests --format kattis --time-limit 2s -o candy.zip`,
	}
	format := formatFlag(cmd, "kattis", "fps")
	cmd.Flags().Lookup("format").DefValue = ""
	output := outputFlag(cmd)
	seed := cmd.Flags().Uint64("seed", generate.DefaultSeed, "the seed that decides the random tests")
	limits := limitFlags(cmd, 256<<20)
	language := languageFlag(cmd, "language of the statement")

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		if !cmd.Flags().Changed("format") || *output == "" {
			return 0, usageError("pack needs --format kattis or --format fps, and -o FILE")
		}
		problem, err := pack.New(*language, *seed)
		if err != nil {
			return 0, err
		}
		allowed, err := limits()
		switch {
		case err != nil:
			return 0, err
		case allowed.Time%time.Millisecond != 0 || allowed.Memory%(1<<20) != 0:
			return 0, usageError("a package has its limits in whole milliseconds and megabytes")
		case len(paths) > 0 && cmd.Flags().Changed("seed"):
			return 0, usageError("--seed is for the suite, which the tests at a PATH replace")
		}
		problem.Time = allowed.Time
		problem.Megabytes = int(allowed.Memory >> 20)
		if len(paths) > 0 {
			if problem.Circles, err = settersTests(ctx, con, paths, *output); err != nil {
				return 0, err
			}
		}
		return withOutput(ctx, *output, func(out *safefile.Output) (exitCode, error) {
			if *format == "fps" {
				return exitOK, problem.FPS(out)
			}
			if isTerminal(out) {
				return 0, usageError("a zip cannot go to a terminal; name a file")
			}
			for _, name := range problem.Uncaught() {
				con.Print("note: left out " + name + ", which these tests would not catch; see candy audit")
			}
			return exitOK, problem.Kattis(out)
		})
	}
}

// maxPackedTests keeps a package within what judges import.
const maxPackedTests = 1000

// settersTests returns the one case of each test. An answer file need not be there, but must be right.
func settersTests(
	ctx context.Context, con *console.Console, paths []string, output string,
) ([][]uint16, error) {
	set := findTests(ctx, con, paths, new(nameEncoding))
	defer set.Close()
	if len(set.Failures) > 0 || len(set.Tests) == 0 {
		return nil, cmp.Or(ctx.Err(), errors.New("nothing was packed"))
	}
	if len(set.Tests) > maxPackedTests {
		return nil, fmt.Errorf("a package holds at most %d tests", maxPackedTests)
	}
	if err := protectInputs(output, set.Contains); err != nil {
		return nil, err
	}
	job := engine.AnswerJob(judgefile.Lookup("lanqiao").Dialect(), engine.NewLocal(1))
	job.Inputs = testset.Inputs(set.Tests)
	comparer := &judge.Comparer{
		Open: func(test int) (io.ReadCloser, error) {
			if set.Tests[test].Answer == nil {
				return nil, nil
			}
			return set.Tests[test].Answer.Open()
		},
		Done: func(test int, outcome judge.Outcome) (bool, error) {
			if outcome.Err != nil {
				return false, errors.New(console.Describe(set.Tests[test].Input.Name, outcome.Err))
			}
			if outcome.Verdict == check.WrongAnswer {
				return false, errors.New(set.Tests[test].Answer.Name + " is wrong: " + outcome.Detail)
			}
			return true, nil
		},
	}
	defer comparer.Close()
	reading, err := judge.Read(ctx, job, comparer, nil)
	if err != nil {
		return nil, err
	}
	for test, circles := range reading.Circles {
		if len(circles) != 1 {
			return nil, errors.New(
				set.Tests[test].Input.Name + " holds several cases, but a contest's program reads one",
			)
		}
	}
	return slices.Concat(reading.Circles...), nil
}
