package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/testset"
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
	var cases randomCases
	flags.IntVar(&cases.Count, "cases", 1, "how many cases to write")
	flags.Uint64Var(&cases.Seed, "seed", generate.DefaultSeed, "the seed that decides the cases")
	children := flags.String("children", "3..99", "N, or a `range` of N; for candy-war the default is 1..10")
	config.Choice(cmd, &cases.Shape, "shape", "kind of circle",
		generate.Random, generate.Step, generate.Alternating, generate.NearEqual, generate.Mixed)
	dir := flags.String("suite", "", "write a test suite in this `folder`, overwriting nothing")
	var layout string
	config.Choice(cmd, &layout, "layout", "how a suite's files are named", "flat", "kattis")
	for _, name := range []string{"cases", "children", "shape", "output"} {
		cmd.MarkFlagsMutuallyExclusive("suite", name)
	}

	return cmd, func(ctx context.Context, _ []string) (_ exitCode, err error) {
		switch {
		case *dir == "-":
			return 0, usageError("a suite is many files, and cannot go to standard output; name a folder")
		case *dir != "":
			tests, err := writeSuite(ctx, *dir, layout, dialect(), cases.Seed)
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
		return withOutput(ctx, *output, func(out *safefile.Output) (exitCode, error) {
			return exitOK, cases.write(ctx, out)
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

// randomCases describes a file of random cases.
type randomCases struct {
	Dialect                  judgefile.Dialect
	Count                    int
	Seed                     uint64
	Shape                    generate.Shape
	MinChildren, MaxChildren int
}

// write writes the cases as they are made, so the file can be of any length.
// Making a batch takes about as long as writing one, so the two overlap.
func (c randomCases) write(ctx context.Context, out io.Writer) error {
	made := make(chan candy.Batch, 4)
	written := make(chan candy.Batch, cap(made))
	for range cap(written) {
		written <- candy.Batch{}
	}
	making, stop := context.WithCancel(ctx)
	defer stop()
	go c.makeBatches(making, written, made)

	format := c.Dialect.Format
	text := format.AppendStart(nil, c.Count)
	for batch := range made {
		for i := range batch.Len() {
			text = format.AppendCase(text, batch.Circle(i))
		}
		written <- batch
		if _, err := out.Write(text); err != nil {
			return err
		}
		text = text[:0]
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := out.Write(format.AppendEnd(text))
	return err
}

// makeBatches fills the free batches with the cases, and closes made, which has room for every batch.
func (c randomCases) makeBatches(ctx context.Context, free <-chan candy.Batch, made chan<- candy.Batch) {
	const batchCounts = 64 << 10
	defer close(made)
	generator := generate.New(c.Dialect.Limits, c.Seed)
	var circle []uint16
	for left := c.Count; left > 0; {
		select {
		case <-ctx.Done():
			return
		case batch := <-free:
			for batch.Reset(); left > 0 && len(batch.Counts) < batchCounts; left-- {
				circle = generator.Circle(circle, c.Shape, c.MinChildren, c.MaxChildren)
				batch.Add(circle)
			}
			made <- batch
		}
	}
}

// writeSuite writes a suite in dir, and returns its number of tests.
// It writes all the files or none, and overwrites nothing.
func writeSuite(
	ctx context.Context, dir, layout string, dialect judgefile.Dialect, seed uint64,
) (int, error) {
	tests := generate.Files(dialect, seed)
	contents := map[string][]byte{}
	for i, test := range tests {
		input := fmt.Sprint(i+1, ".in")
		answer := fmt.Sprint(i+1, ".out")
		if layout == "kattis" {
			input, answer = testset.KattisNames(i + 1)
		}
		contents[filepath.FromSlash(input)] = test.Input
		contents[filepath.FromSlash(answer)] = test.Answer
	}
	return len(tests), safefile.AddAll(ctx, dir, contents)
}
