package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/candyring/candyring/internal/console"
)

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
