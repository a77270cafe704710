// Package console writes messages and progress to standard error. It decides nothing.
//
// A command makes one [Console], and all its goroutines print through that. So a message never
// tears the progress bar, and text that comes from a user's file is escaped in one place.
package console

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Console is safe for concurrent use.
type Console struct {
	out      io.Writer
	terminal bool

	mu       sync.Mutex
	progress progress
}

// New returns a console that writes to out. It shows progress only on a terminal.
func New(out io.Writer, terminal bool) *Console { return &Console{out: out, terminal: terminal} }

// IsTerminal reports whether f is a terminal that can do more than print lines.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

// Print writes a line. It escapes anything that could control a terminal.
func (c *Console) Print(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.clear()
	fmt.Fprintln(c.out, escape.Text(line))
}

// Status is Print for a line that only a person who is watching needs.
// It does nothing unless the console is a terminal.
func (c *Console) Status(line string) {
	if c.terminal {
		c.Print(line)
	}
}

// Error writes an error of the command as a whole.
func (c *Console) Error(err error) { c.Print("candy: " + err.Error()) }

// FileError writes why a file or one of its cases failed.
func (c *Console) FileError(file string, err error) {
	if _, inText := errors.AsType[*judgefile.Error](err); inText {
		c.Print(Describe(file, err))
	} else {
		c.Error(err)
	}
}

// Describe puts a file's name before a fault in its text. Other errors already name their file.
func Describe(file string, err error) string {
	if fault, inText := errors.AsType[*judgefile.Error](err); inText {
		return file + ":" + fault.Error()
	}
	return err.Error()
}

// Event writes the messages of an event in a file, if the event has any.
func (c *Console) Event(file string, event engine.Event) {
	switch event := event.(type) {
	case engine.Note:
		c.FileError(file, event.Message)
	case engine.Refused:
		for _, fault := range event.Faults {
			c.FileError(file, fault)
		}
	case engine.End:
		if event.Err != nil {
			c.FileError(file, event.Err)
		}
	}
}

// Count returns a number with its noun, as in "1 case" or "2 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
