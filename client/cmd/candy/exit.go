package main

import (
	"syscall"

	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/testset"
)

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
