// Candy solves, checks, grades and generates test data for "Dividing candy".
//
// It holds only flags and printing, with a file for each subcommand. The work is done by package engine,
// on this machine or through package remote on servers, and by package grader.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/testset"
)

func main() {
	delayFirstCollection()
	os.Exit(int(run()))
}

// delayFirstCollection lets the heap reach 16 MB, which most runs never do. The
// two collections on the way there would take a fifth of a small run's time.
func delayFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(400)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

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

// run executes the command line, and stops it at a signal.
func run() exitCode {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// With SIGPIPE caught, a write to a closed pipe returns an error, and temporary files are removed.
	// We do not ignore the signal, because the programs that we run would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	con := console.New(stderr{signals}, console.IsTerminal(os.Stderr))
	finished := make(chan exitCode, 1)
	go func() { finished <- execute(ctx, con) }()
	select {
	case code := <-finished:
		return code
	case received := <-signals:
		cancel()
		// Cleaning up is quick, but the command may be stuck writing to a full pipe.
		select {
		case <-finished:
		case <-time.After(time.Second):
		}
		return exitBySignal(received.(syscall.Signal))
	}
}

// stderr is standard error. When its reader has gone, it stops the command, as SIGPIPE would.
// The signal itself cannot be used for that, because a broken connection raises it too.
type stderr struct{ signals chan<- os.Signal }

func (s stderr) Write(p []byte) (int, error) {
	n, err := os.Stderr.Write(p)
	if console.IsClosedPipe(err) {
		select {
		case s.signals <- syscall.SIGPIPE:
		default:
		}
	}
	return n, err
}

// An exitCode is how the process ends. If several codes apply, the highest is used.
type exitCode int

const (
	exitOK         exitCode = iota
	exitFinding             // invalid input, a verdict other than AC, a surviving mistake, a counterexample
	exitUsage               // wrong usage
	exitUnfinished          // the command could not finish
)

// exitBySignal returns the code that a shell reports for a process that a signal ended.
func exitBySignal(signal syscall.Signal) exitCode { return 128 + exitCode(signal) }

// exitAfterReading returns the code for a command that has read a set of tests.
func exitAfterReading(set *testset.Set, summary engine.Summary) exitCode {
	switch {
	case len(set.Failures) > 0 || summary.Unreadable > 0:
		return exitUnfinished
	case summary.Faults > 0:
		return exitFinding
	}
	return exitOK
}

// A usageError is wrong usage that cobra cannot detect.
type usageError string

func (e usageError) Error() string { return string(e) }
