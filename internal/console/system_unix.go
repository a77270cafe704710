//go:build unix

package console

import (
	"errors"
	"os"
	"syscall"
)

// EnableColour prepares a terminal for colour codes, and reports whether it will take them.
func EnableColour(*os.File) bool { return true }

// IsClosedPipe reports whether a write failed because nobody reads any more.
func IsClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
