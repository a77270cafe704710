package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/gen"
	"github.com/candyring/candyring/client/internal/outfile"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/settings"
)

func genCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "gen",
		Short: "Generate cases, or a strong test suite",
		Long: `Write random cases. The same arguments give the same bytes on every platform.

With --suite, write a small set of tests with their answers: the sample, the corners of the
limits, the longest games, and a case against every known mistake. For a whole problem that
a judge can import, see candy pack.`,
		Example: `  candy gen --cases 1000000 -o big.in
  candy gen --cases 10 --children 99 --shape step --input-format counted
  candy gen --suite tests --layout kattis`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	dialect := dialectFlags(cmd)
	output := outputFlag(cmd)
	var cases gen.Cases
	flags.IntVar(&cases.Count, "cases", 1, "how many cases to write")
	flags.Uint64Var(&cases.Seed, "seed", generate.DefaultSeed, "the seed that decides the cases")
	children := flags.String("children", "3..99", "N, or a `range` of N; for candy-war the default is 1..10")
	settings.Choice(cmd, &cases.Shape, "shape", "kind of circle",
		generate.Random, generate.Step, generate.Alternating, generate.NearEqual, generate.Mixed)
	dir := flags.String("suite", "", "write a test suite in this `folder`, overwriting nothing")
	var layout gen.Layout
	settings.Choice(cmd, &layout, "layout", "how a suite's files are named", gen.Flat, gen.Kattis)
	for _, name := range []string{"cases", "children", "shape", "output"} {
		cmd.MarkFlagsMutuallyExclusive("suite", name)
	}

	return cmd, func(ctx context.Context, _ []string) (_ exitCode, err error) {
		switch {
		case *dir == "-":
			return 0, usageError("a suite is many files, and cannot go to standard output; name a folder")
		case *dir != "":
			tests, err := gen.WriteSuite(ctx, *dir, layout, dialect(), cases.Seed)
			if err != nil {
				return 0, err
			}
			con.Print(fmt.Sprintf("wrote %d tests in %s", tests, *dir))
			return exitOK, nil
		case flags.Changed("layout") || flags.Changed("suite"):
			return 0, usageError("a suite needs a folder: --suite DIR")
		case cases.Count < 1:
			return 0, usageError("--cases must be at least 1")
		}
		cases.Dialect = dialect()
		if judge := cases.Dialect.Format.Judge; !flags.Changed("children") {
			*children = fmt.Sprintf("%d..%d", judge.MinChildren, judge.MaxChildren)
		}
		cases.MinChildren, cases.MaxChildren, err = parseChildren(*children, cases.Dialect.Limits)
		if err != nil {
			return 0, err
		}
		return withOutput(ctx, *output, func(out *outfile.File) (exitCode, error) {
			return exitOK, cases.Write(ctx, out)
		})
	}
}

func parseChildren(text string, limits candy.Limits) (least, most int, err error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	least, fromErr := strconv.Atoi(from)
	most, toErr := strconv.Atoi(to)
	if fromErr != nil || toErr != nil || least > most {
		message := fmt.Sprintf("--children %q is neither a number nor a range such as 3..99", text)
		return 0, 0, usageError(message)
	}
	for _, n := range []int{least, most} {
		if fault := limits.CheckChildren(n); fault != nil {
			fault.Extendable = candy.Extended.CheckChildren(n) == nil
			return 0, 0, usageError("--children: " + fault.Message(judgefile.ExtendedName))
		}
	}
	return least, most, nil
}
