//go:build unix

package runner

import (
	"os"
	"syscall"
)

// killChild kills a child of this process, and the group that the child is in. The child must not
// have been reaped: until then, neither its number nor its group's can pass to a stranger.
// The supervisor has a session of its own, so every other group in that holds only its descendants.
func killChild(pid int) {
	if pid <= 1 {
		return
	}
	_ = syscall.Kill(pid, syscall.SIGKILL) // It can then no longer change its group.
	group, err := syscall.Getpgid(pid)
	if err != nil {
		group = pid // macOS does not tell the group of a process that has exited.
	}
	if isOtherGroup(group) {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}

// isOtherGroup is false of our own group, and of the numbers that kill takes for that or for all processes.
func isOtherGroup(group int) bool { return group > 1 && group != syscall.Getpgrp() }

// Executable reports whether a file can be run as a program.
func Executable(info os.FileInfo) bool { return info.Mode().IsRegular() && info.Mode()&0o111 != 0 }
