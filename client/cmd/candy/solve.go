package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/files"
	"github.com/candyring/candyring/client/internal/outfile"
	"github.com/candyring/candyring/client/internal/solve"
	"github.com/candyring/candyring/client/internal/testset"
)

func solveCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "solve [PATH...]",
		Short: "Print the answers to judge files",
		Long: `Print the answer to every case, as it is read. A PATH is a file, a folder or an
archive. With none, or with -, standard input is read.

A case that the limits refuse gets the line "error", and the rest are still answered.

` + connectionHelp,
		Example: `  printf '3\n2 2 4\n' | candy solve
  candy solve tests.zip --format csv -o answers.csv
  candy solve tests --write-answers
  candy solve big.in --server host1:50051,host2:50051`,
	}
	dialect := dialectFlags(cmd)
	format := formatFlag(cmd, "text", "json", "csv")
	output := outputFlag(cmd)
	names := nameEncodingFlag(cmd)
	writeAnswers := cmd.Flags().Bool("write-answers", false,
		"write each input's answer file beside it, if it has none")
	connection := connectionFlags(cmd)

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		if *writeAnswers && (*output != "" || *format != "text") {
			return 0, usageError("--write-answers goes with neither -o nor --format")
		}
		if len(paths) == 0 {
			paths = []string{files.Stdin}
		}
		solver, closeSolver, err := connection.openSolver(ctx, con, dialect().Limits)
		if err != nil {
			return 0, err
		}
		defer closeSolver()
		set := findTests(ctx, con, paths, names)
		defer set.Close()
		task := &solve.Task{Tests: set.Tests, Dialect: dialect(), Solver: solver, Console: con}
		if *writeAnswers {
			return writeAnswerFiles(ctx, task, set)
		}
		return printAnswers(ctx, task, set, *format, *output)
	}
}

func printAnswers(
	ctx context.Context, task *solve.Task, set *testset.Set, format, path string,
) (exitCode, error) {
	printers := map[string]solve.Printer{
		"text": solve.Text{Format: task.Dialect.Format, WithNames: set.Several},
		"json": solve.JSON{},
		"csv":  solve.CSV{},
	}
	if err := protectInputs(path, set.Contains); err != nil {
		return 0, err
	}
	return withOutput(ctx, path, func(out *outfile.File) (exitCode, error) {
		if !isTerminal(out) { // On a terminal, the answers themselves show the progress.
			stop := showReading(task.Console, "solving", set.Tests)
			defer stop()
		}
		summary, err := task.Print(ctx, out, printers[format])
		return exitAfterReading(set, summary), err
	})
}

func writeAnswerFiles(ctx context.Context, task *solve.Task, set *testset.Set) (exitCode, error) {
	if err := solve.CheckAnswerPaths(set.Tests); err != nil {
		return 0, usageError(err.Error())
	}
	stop := showReading(task.Console, "solving", set.Tests)
	defer stop()
	written, summary, err := task.WriteAnswers(ctx)
	if err != nil {
		return 0, err
	}
	inputs := console.Count(len(set.Tests), "input")
	task.Console.Print(fmt.Sprintf("wrote answers for %d of %s", written, inputs))
	return exitAfterReading(set, summary), nil
}
