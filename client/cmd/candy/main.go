// Candy solves, checks, grades and generates test data for "Dividing candy".
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/internal/version"
)

// A shell reports a process that a signal ended as this plus the signal's number.
const signalled = 128

func main() { os.Exit(run()) }

func run() int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A closed pipe then shows as an error, and temporary files are removed. Ignoring
	// the signal would do that too, but the programs that we run would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	exit := make(chan int, 1)
	go func() { exit <- execute(ctx) }()
	select {
	case code := <-exit:
		return code
	case received := <-signals:
		cancel()
		// Cleaning up is quick, but the command may be stuck writing to a full pipe.
		select {
		case <-exit:
		case <-time.After(time.Second):
		}
		return signalled + int(received.(syscall.Signal))
	}
}

func execute(ctx context.Context) int {
	con := console.New(os.Stderr)
	cmd, err := rootCommand(con).ExecuteContextC(ctx)
	failure, failed := errors.AsType[runError](err)
	switch {
	case err == nil || ctx.Err() != nil:
	case errors.Is(err, syscall.EPIPE):
		return signalled + int(syscall.SIGPIPE)
	case failed:
		con.Fail(failure.error)
	default:
		for line := range strings.Lines("candy: " + strings.TrimSpace(err.Error())) {
			con.Say(strings.Trim(line, "\n\t"))
		}
		con.Say(fmt.Sprintf("Run '%s --help' for usage.", cmd.CommandPath()))
		con.Raise(console.Usage)
	}
	return int(con.Exit())
}

func rootCommand(con *console.Console) *cobra.Command {
	root := &cobra.Command{
		Use:   "candy",
		Short: `Solve, check, grade and generate test data for "Dividing candy"`,
		Long: `candy solves, checks, grades and generates test data for "Dividing candy".

N children sit in a circle, each with an even number of candies. Every round all hand
half to the left, and the teacher gives one candy to each child left with an odd count,
until all hold the same. The answer is how many the teacher gave.

Exit codes: 0 all is well, 1 a finding, 2 wrong usage, 3 could not finish.`,
		Example: `  printf '3\n2 2 4\n' | candy solve
  candy grade tests.zip --programs bin --format csv -o gradebook.csv`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(solveCommand(con), validateCommand(con), gradeCommand(con), genCommand(con), auditCommand(con), stressCommand(con), traceCommand(con))
	return root
}

// Cobra's own errors are all of usage, so it is the others that are marked.
type runError struct{ error }

func (e runError) Unwrap() error { return e.error }

// A usageError is wrong usage that only a command itself can see.
type usageError string

func (e usageError) Error() string { return string(e) }

// action makes a command's RunE.
func action(f func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := f(cmd.Context(), args)
		if _, usage := errors.AsType[usageError](err); err == nil || usage {
			return err
		}
		return runError{err}
	}
}
