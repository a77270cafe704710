//go:build unix

package limit

import (
	"math"
	"syscall"
)

// connectionsAllowed leaves a quarter of the limit on open files for temporary files and probes.
func connectionsAllowed() int {
	files := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	return int(min(files.Cur, math.MaxInt32) / 4 * 3)
}
