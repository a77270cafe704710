package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/testset"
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
	groupFlags(cmd,
		flagGroup{"Flags", "format output write-answers input-format limits name-encoding"},
		serverFlags)

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		if *writeAnswers && (*output != "" || *format != "text") {
			return 0, usageError("--write-answers goes with neither -o nor --format")
		}
		if len(paths) == 0 {
			paths = []string{files.Stdin}
		}
		solver, closeSolver, err := connection.openSolver(con, dialect().Limits)
		if err != nil {
			return 0, err
		}
		defer closeSolver()
		set := findTests(ctx, con, paths, names)
		defer set.Close()
		task := &solveTask{Tests: set.Tests, Dialect: dialect(), Solver: solver, Console: con}
		if *writeAnswers {
			return writeAnswerFiles(ctx, task, set)
		}
		return printAnswers(ctx, task, set, *format, *output)
	}
}

func printAnswers(
	ctx context.Context, task *solveTask, set *testset.Set, format, path string,
) (exitCode, error) {
	printers := map[string]printer{
		"text": textPrinter{Format: task.Dialect.Format, WithNames: set.Several},
		"json": jsonPrinter{},
		"csv":  csvPrinter{},
	}
	if err := protectInputs(path, set.Contains); err != nil {
		return 0, err
	}
	return withOutput(ctx, path, func(out *safefile.Output) (exitCode, error) {
		if !isTerminal(out) { // On a terminal, the answers themselves show the progress.
			stop := showReading(task.Console, "solving", set.Tests)
			defer stop()
		}
		summary, err := task.print(ctx, out, printers[format])
		return exitAfterReading(set, summary), err
	})
}

func writeAnswerFiles(ctx context.Context, task *solveTask, set *testset.Set) (exitCode, error) {
	if err := checkAnswerPaths(set.Tests); err != nil {
		return 0, usageError(err.Error())
	}
	stop := showReading(task.Console, "solving", set.Tests)
	defer stop()
	written, summary, err := task.writeAnswers(ctx)
	if err != nil {
		return 0, err
	}
	inputs := console.Count(len(set.Tests), "input")
	task.Console.Print(fmt.Sprintf("wrote answers for %d of %s", written, inputs))
	return exitAfterReading(set, summary), nil
}

// A solveTask is some tests to solve.
type solveTask struct {
	Tests   []testset.Test
	Dialect judgefile.Dialect
	Solver  engine.Solver
	Console *console.Console // gets messages and progress
}

// print writes a line to out for each case.
func (t *solveTask) print(ctx context.Context, out io.Writer, printer printer) (engine.Summary, error) {
	w := bufio.NewWriterSize(out, 128<<10)
	// A run that answers nothing prints no header.
	writeHeader := sync.OnceFunc(func() { _, _ = w.WriteString(printer.header()) })
	// After a failure, the answers that came before it are still written.
	defer w.Flush()
	return t.job(printer).Run(ctx, func(input int, event engine.Event) error {
		writeHeader()
		name := t.Tests[input].Input.Name
		switch event := event.(type) {
		case *engine.Cases:
			_, err := w.Write(event.Text)
			return err
		case engine.Refused:
			_, _ = w.WriteString(printer.refused(name, event)) // Flush returns any error.
		case engine.End:
			if event.Err == nil {
				return nil
			}
		}
		// On a terminal, a message should appear after the answers that came before it.
		if err := w.Flush(); err != nil {
			return err
		}
		t.Console.Event(name, event)
		return nil
	})
}

func (t *solveTask) job(printer printer) *engine.Job {
	return &engine.Job{
		Inputs:    testset.Inputs(t.Tests),
		Dialect:   t.Dialect,
		Solver:    t.Solver,
		GiftsOnly: printer.giftsOnly(),
		Progress:  t.Console.Advance,
		Print: func(b []byte, input int, cases *engine.Cases) []byte {
			return printer.appendCases(b, t.Tests[input].Input.Name, cases)
		},
	}
}
