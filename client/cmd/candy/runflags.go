package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
)

const runHelp = `A source is in C, C++, Java or Python 3. It is built and run in a sandbox, which needs Linux
and bubblewrap. A CMD is split into words as a shell would, but no shell runs. It has no sandbox,
and can do whatever you can.`

// judgesMemory is the least that a judge with this problem allows.
const judgesMemory = 128 << 20

// limitFlags adds the limits on programs, and returns a function that checks and gives them.
func limitFlags(cmd *cobra.Command, memory config.Size) func() (runner.Limits, error) {
	cpu := cmd.Flags().Duration("time-limit", time.Second, "CPU time for one run")
	cmd.Flags().Var(&memory, "memory-limit", "memory for one run, in KB, MB or GB")
	return func() (runner.Limits, error) {
		if *cpu <= 0 || *cpu > 24*time.Hour {
			return runner.Limits{}, usageError("--time-limit must be above 0 and at most 24h")
		}
		return runner.Limits{Time: *cpu, Memory: int64(memory)}, nil
	}
}

// parseRunFlag reads one value of --run.
func parseRunFlag(command string) (submission.Program, error) {
	program, err := submission.FromCommand(command)
	if err != nil {
		return program, usageError(fmt.Sprintf("--run %q: %v", command, err))
	}
	return program, nil
}

// sourceFlags are --source and --no-sandbox.
type sourceFlags struct {
	paths     []string
	noSandbox bool
}

func newSourceFlags(cmd *cobra.Command, usage string) *sourceFlags {
	f := new(sourceFlags)
	cmd.Flags().StringArrayVar(&f.paths, "source", nil, usage)
	cmd.Flags().BoolVar(&f.noSandbox, "no-sandbox", false, "build and run contestants' programs with no sandbox")
	return f
}

// check is told whether there are other programs that have a sandbox.
func (f *sourceFlags) check(hasPrograms bool) error {
	switch {
	case f.noSandbox && len(f.paths) == 0 && !hasPrograms:
		return usageError("--no-sandbox goes with --source or --programs; --run never has a sandbox")
	case slices.Contains(f.paths, "") || slices.Contains(f.paths, "-"):
		return usageError("--source needs the path of a file, a folder or an archive")
	}
	return nil
}
