// Package runner runs programs under limits on time, memory and output, in a sandbox if they need one.
//
// A Runner shares the machine among the runs. Make a Command, directly or through a Sandbox, wait for
// a Lease, and give the command to Lease.Do. The Outcome says how the program ended and what it used.
//
// Programs are started by supervisors. A supervisor is a copy of this process, outside the terminal's
// session, that runs one program at a time. It owns every process that the program starts, and ends them
// all when the run ends or when we are killed. It also holds the input and the output, so a program never
// waits for us.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/candyring/candyring/internal/escape"
)

// An Ending is how a run ended. Where several apply, the highest is reported.
type Ending int

// The endings.
const (
	Finished        Ending = iota
	Failed                 // by a signal, or a non-zero exit
	OverWall               // stopped by the clock, within its CPU time
	SlightlyOverCPU        // it used too much CPU time, but less than the cutoff
	OverCPU                // well past its CPU time
	OverThreads
	OverMemory // whether or not it was stopped
	OverFiles
	OverOutput
)

// An Outcome is the result of a run.
type Outcome struct {
	Ending Ending
	Usage
	Status    string // such as "exit status 1"
	ExitCode  int    // of a program that Failed
	Crashed   bool   // it Failed by a signal or an exception, and not by its own choice
	ErrorLine string // of standard error, which most likely says why a program Failed
	// Doubtful means that the clock or the machine may have caused the ending.
	Doubtful bool
	// Overlapped means that another run was alive at some time during this one.
	Overlapped bool
}

// Usage is what a program and all its descendants took.
type Usage struct {
	CPU  time.Duration
	Peak int64 // bytes resident; 0 if unknown
}

// Max returns the higher of each figure.
func (u Usage) Max(other Usage) Usage { return Usage{max(u.CPU, other.CPU), max(u.Peak, other.Peak)} }

// A Run is a program and what it reads and writes.
type Run struct {
	Command   Command
	Limits    Limits
	MaxOutput int64            // bytes
	Input     func() io.Reader // returns the input from its start; nil for no input
	InputSize int64            // bytes
	Output    func(io.Reader)  // is given the output after the program has ended
	// Alone waits until no other run is alive, and keeps the others waiting.
	Alone bool
}

// ErrNotExecutable is in the error for a command outside the sandbox whose own file is absent or cannot
// be executed. Every other error of a run is the machine's.
var ErrNotExecutable = errors.New("could not be started")

// A Runner is safe for concurrent use, and keeps a supervisor for each concurrent run.
type Runner struct {
	slots *slots
	mu    sync.Mutex
	idle  []*supervisor
}

// New returns a runner that keeps up to jobs runs busy at a time. The caller must Close it.
func New(jobs int) *Runner { return &Runner{slots: newSlots(jobs)} }

// Jobs returns how many runs can be busy at a time.
func (r *Runner) Jobs() int { return r.slots.jobs }

// MaxAlive returns how many runs can be alive at a time, the sleeping ones included.
func (r *Runner) MaxAlive() int { return r.slots.maxAlive() }

// A Lease is the right to run programs, one after another, until End is called.
type Lease struct {
	runner *Runner
	slot   *slot
}

// Wait returns a lease when there is room for another run. Leases are given in the order of the calls.
func (r *Runner) Wait() *Lease { return &Lease{runner: r, slot: r.slots.acquire(false)} }

// End leaves the room to another run.
func (l *Lease) End() { l.slot.release() }

// Do runs a program. An error means that the program has no outcome, for
// example because it could not be started. Its text continues the program's name.
func (l *Lease) Do(ctx context.Context, run Run) (Outcome, error) {
	outcome, err := l.attempt(ctx, run)
	if err == nil || run.Alone || errors.Is(err, ErrNotExecutable) {
		return outcome, err
	}
	run.Alone = true // The other runs may have used up the machine's descriptors, processes or time.
	return l.attempt(ctx, run)
}

func (l *Lease) attempt(ctx context.Context, run Run) (Outcome, error) {
	r := l.runner
	if run.Alone {
		l.slot.release()
		l.slot = r.slots.acquire(true)
	}
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	s, err := r.take()
	if err != nil {
		return Outcome{}, fmt.Errorf("could not be started: %w", err)
	}
	keepListening := context.AfterFunc(ctx, s.closeStdin)
	answer, err := s.call(run, l.slot.setAsleep)
	if keepListening() && err == nil && !answer.Last {
		r.release(s)
	} else {
		s.close()
	}
	switch {
	case ctx.Err() != nil:
		return Outcome{}, ctx.Err()
	case err != nil:
		return Outcome{}, fmt.Errorf("was lost, because the process that watched it ended: %w", err)
	}
	answer.Outcome.Overlapped = l.slot.hasOverlapped()
	return answer.Outcome, answer.err()
}

// MaxMessages is how many bytes a tool may print.
const MaxMessages = 1 << 20

// Tool runs a tool with no input, and returns what it wrote to both its streams.
func (r *Runner) Tool(ctx context.Context, command Command, limits Limits) (Outcome, string, error) {
	var messages []byte
	command.MergeStderr = true
	keep := func(output io.Reader) { messages, _ = io.ReadAll(output) }
	lease := r.Wait()
	defer lease.End()
	outcome, err := lease.Do(ctx, Run{Command: command, Limits: limits, MaxOutput: MaxMessages, Output: keep})
	return outcome, string(messages), err
}

// Output is like Tool, but returns an error if the tool fails. The
// error quotes the tool's message, and is worded to follow the tool's name.
func (r *Runner) Output(ctx context.Context, command Command, limits Limits) (string, error) {
	outcome, messages, err := r.Tool(ctx, command, limits)
	if err == nil && outcome.Ending != Finished {
		err = fmt.Errorf("ended with %s, and said %s", outcome.Status, escape.QuoteLine(ErrorLine(messages)))
	}
	return messages, err
}

func (r *Runner) take() (*supervisor, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := len(r.idle) - 1
	if last < 0 {
		return startSupervisor()
	}
	s := r.idle[last]
	r.idle = r.idle[:last]
	return s, nil
}

func (r *Runner) release(s *supervisor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, s)
}

// Close ends the supervisors. No run may be in progress.
func (r *Runner) Close() {
	for _, s := range r.idle {
		s.close()
	}
	r.idle = nil
}

// Limits are what a judge allows a program.
type Limits struct {
	Time   time.Duration // of CPU
	Memory int64         // bytes resident
}

// cpuCutoff is where a program is stopped. It is past the limit, to tell a narrow miss from an endless loop.
func (l Limits) cpuCutoff() time.Duration { return l.Time * 5 / 4 }

// Wall is how long a program may take by the clock, apart from waiting for a core or for the disk.
func (l Limits) Wall() time.Duration { return 2*l.Time + time.Second }

// maxAge is when we give up on a program that is kept waiting. It then has no outcome.
func (l Limits) maxAge() time.Duration { return 20 * l.Wall() }

// Caveats has a sentence for each way in which this system cannot give a program these limits.
func (l Limits) Caveats() []string {
	caveats := l.inheritedCaveats()
	if platformCaveat != "" {
		caveats = append(caveats, platformCaveat)
	}
	return caveats
}
