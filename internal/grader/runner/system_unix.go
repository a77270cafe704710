//go:build unix

package runner

import (
	"fmt"
	"os"
	"syscall"
	"time"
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

// An rlimit is a limit that programs inherit, and that must not be lower than ours.
type rlimit struct {
	resource int
	needed   uint64
	what     string
	flag     string // of the shell's ulimit
	unit     string
	unitSize uint64
}

func (l Limits) rlimits() []rlimit {
	memory := uint64(l.Memory)
	seconds := uint64(l.cpuCutoff()/time.Second) + 1
	return []rlimit{
		{syscall.RLIMIT_STACK, memory, "stack", "-s", "KB", 1 << 10},
		{syscall.RLIMIT_DATA, memory, "data", "-d", "KB", 1 << 10},
		{syscall.RLIMIT_CPU, seconds, "CPU time", "-t", "s", 1},
	}
}

// startingLimits holds the limits that this process started with, by resource.
var startingLimits = map[int]syscall.Rlimit{}

// setInherited raises this process's own soft limits as far as it needs to and may, and no further
// because of an earlier run. A program can only inherit the limits that apply at its start.
func (l Limits) setInherited() {
	for _, r := range l.rlimits() {
		limit, known := startingLimits[r.resource]
		if !known && syscall.Getrlimit(r.resource, &limit) != nil {
			continue
		}
		startingLimits[r.resource] = limit
		limit.Cur = max(limit.Cur, min(r.needed, limit.Max))
		_ = syscall.Setrlimit(r.resource, &limit) // Within the hard limit, this cannot fail.
	}
	// No core dump fits in one byte. Linux takes that limit, unlike 0, to forbid a dump into a pipe too.
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{Cur: 1, Max: 1})
}

func (l Limits) inheritedCaveats() (caveats []string) {
	for _, r := range l.rlimits() {
		var limit syscall.Rlimit
		err := syscall.Getrlimit(r.resource, &limit)
		if err == nil && limit.Max < r.needed {
			caveats = append(caveats, fmt.Sprintf(
				"the system limits a program's %s to %d %s (ulimit -H %s), so a program that needs more will get RE",
				r.what, limit.Max/r.unitSize, r.unit, r.flag))
		}
	}
	return caveats
}
