package grader

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Judge gives one program its verdicts. It is safe for concurrent use.
//
// It has one rule for a second run: a verdict that the clock, the machine or
// another run may have caused counts only if it comes again with the program alone.
type Judge struct {
	Program build.Program
	Runner  *runner.Runner
	Limits  runner.Limits
	Lenient bool

	// parallel means that other runs go on beside this program's.
	parallel              bool
	hasPassed, loopsAlone atomic.Bool
}

// Run returns the program's result on a trial.
func (j *Judge) Run(ctx context.Context, trial Trial) Result {
	lease := j.Runner.Wait()
	defer lease.End()
	return j.runIn(ctx, lease, trial)
}

func (j *Judge) runIn(ctx context.Context, lease *runner.Lease, trial Trial) Result {
	first, outcome := j.runOnce(ctx, lease, trial, false)
	if first.Verdict == check.Accepted || !outcome.Doubtful && !j.mayHaveInterference(first, outcome) {
		return first
	}
	second, outcome := j.runOnce(ctx, lease, trial, true)
	if outcome.Ending == runner.OverCPU {
		j.loopsAlone.Store(true)
	}
	return first.overruledBy(second)
}

// mayHaveInterference reports whether another run may have caused a failure, through their shared folder.
func (j *Judge) mayHaveInterference(r Result, outcome runner.Outcome) bool {
	switch {
	case !j.Program.Command.SharesFolder() || !j.parallel && !outcome.Overlapped:
		return false
	case r.Verdict == check.NotRun || outcome.Ending == runner.OverWall:
		return false
	case outcome.Ending == runner.OverCPU:
		// A spoiled scratch file can send a right program into an endless loop. Those runs
		// are slow, so they are repeated only while the program may still be right.
		return j.hasPassed.Load() && !j.loopsAlone.Load()
	}
	return true
}

// overruledBy returns the result of the second run, which also says if the first run differed.
func (r Result) overruledBy(second Result) Result {
	sameOutput := r.Verdict != check.WrongAnswer || r.Output.Digest == second.Output.Digest
	if r.Verdict == second.Verdict && sameOutput {
		return second
	}
	second.Erratic = true
	if second.Detail != "" {
		second.Detail += "; "
	}
	second.Detail += fmt.Sprintf("this was a second run, alone; the first differed, and was %s (%s)",
		r.Verdict, r.Detail)
	return second
}

// Probes returns the ways to run the program on further cases.
func (j *Judge) Probes(ctx context.Context, format *judgefile.Format) Probes {
	probeOf := func(program build.Program, layOut func(Trial) Trial) diagnose.Probe {
		other := &Judge{Program: program, Runner: j.Runner, Limits: j.Limits, Lenient: j.Lenient}
		return func(circle []uint16) check.Result { return other.Run(ctx, layOut(TrialOf(format, circle))).Result }
	}
	asItIs := func(t Trial) Trial { return t }
	probes := Probes{
		Plain:    probeOf(j.Program, asItIs),
		OneALine: probeOf(j.Program, Trial.oneALine),
		Inspect:  j.Program.Inspect,
	}
	if j.Program.WithFiles.Args != nil {
		probes.WithFiles = probeOf(build.Program{Command: j.Program.WithFiles}, asItIs)
	}
	return probes
}

// CheckSetup returns an error if a program that always crashes may not be at fault itself.
func (j *Judge) CheckSetup(ctx context.Context) error {
	if j.Program.CheckSetup == nil || j.hasPassed.Load() {
		return nil
	}
	return j.Program.CheckSetup(ctx)
}
