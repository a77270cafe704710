//go:build unix

package archive

import "syscall"

// limitMemory does nothing if the limit is already lower.
func limitMemory(bytes uint64) {
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
}
