package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/console"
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

func noteUnenforcedLimits(con *console.Console, limits runner.Limits) {
	for _, caveat := range limits.Caveats() {
		con.Print("note: " + caveat)
	}
}
