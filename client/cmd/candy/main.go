// Candy solves, checks, grades and generates test data for "Dividing candy".
//
// It holds only flags and printing, with a file for each subcommand. The work is done by package engine,
// on this machine or through package remote on servers, and by package grader. exit.go has the exit codes.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/grader/runner"
)

func main() { os.Exit(int(run())) }

// execute runs the command line, and reports its error if it has one.
func execute(ctx context.Context, con *console.Console) exitCode {
	// If an action never runs, an error is one of cobra's, and those are all about usage.
	code := exitOK
	actionRan := false
	root := rootCommand()
	for _, newCommand := range commands {
		cmd, action := newCommand(con)
		cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
			actionRan = true
			code, err = action(cmd.Context(), args)
			return err
		}
		root.AddCommand(cmd)
	}

	cmd, err := root.ExecuteContextC(ctx)
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return code
	case console.IsClosedPipe(err):
		return exitBySignal(syscall.SIGPIPE)
	case isUsage || !actionRan:
		for line := range strings.Lines("candy: " + strings.TrimSpace(err.Error())) {
			con.Print(strings.Trim(line, "\n\t"))
		}
		con.Print(fmt.Sprintf("Run '%s --help' for usage.", cmd.CommandPath()))
		return exitUsage
	}
	con.Error(remote.Explain(err))
	if setup, ok := errors.AsType[*runner.SetupError](err); ok {
		for _, command := range setup.Commands {
			con.Print("  " + command)
		}
	}
	return exitUnfinished
}

// An action does the work of a command. If it returns an error, the error decides the exit code.
type action func(ctx context.Context, args []string) (exitCode, error)

// commands are in the order in which the help lists them.
var commands = []func(*console.Console) (*cobra.Command, action){
	solveCommand, validateCommand, gradeCommand,
	genCommand, auditCommand, stressCommand, packCommand, traceCommand,
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	return &cobra.Command{
		Use:   "candy",
		Short: `Solve, check, grade and generate test data for "Dividing candy"`,
		Long: `candy solves, checks, grades and generates test data for "Dividing candy".

N children sit in a circle, each with an even number of candies. Every round all hand
half to the left, and the teacher gives one candy to each child left with an odd count,
until all hold the same. The answer is how many the teacher gave.

Exit codes: 0 all is well, 1 a finding, 2 wrong usage, 3 could not finish.`,
		Example: `  printf '3\n2 2 4\n' | candy solve
  candy grade tests.zip --source moodle.zip --format csv -o gradebook.csv`,
		Version:       config.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
}
