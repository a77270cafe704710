//go:build !linux

package runner

import (
	"os"

	"github.com/candyring/candyring/internal/files/safefile"
)

func scratchFile() (*os.File, error) { return safefile.CreateTemp() }

func seal(*os.File) {}

// FreeSpace returns how many bytes can be written in a folder, or 0 if that is not known.
func FreeSpace(string) uint64 { return 0 }
