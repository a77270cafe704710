package runner

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/procfs"
)

// A process is a number in /proc. Every figure of a process that has gone is 0.
type process int

var procFS = sync.OnceValue(func() procfs.FS {
	fs, _ := procfs.NewDefaultFS() // Without /proc, no supervisor could have been started.
	return fs
})

// adopted lists the children of this process's first thread, which is the one that orphans are given to.
func adopted() []process { return process(os.Getpid()).childrenOf(os.Getpid()) }

// A member is a process, with the threads that it had when it was listed. The first thread comes first.
type member struct {
	process
	threads procfs.Procs
}

func (p process) withThreads() member {
	threads, _ := procFS().AllThreads(int(p))
	return member{p, threads}
}

// childrenOf reads a file that procfs has no call for.
func (p process) childrenOf(thread int) (children []process) {
	list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", p, thread))
	for field := range strings.FieldsSeq(string(list)) {
		if pid, err := strconv.Atoi(field); err == nil {
			children = append(children, process(pid))
		}
	}
	return children
}

// listTree lists some processes and their descendants, each before its children.
// It stops when it has seen more than some threads.
func listTree(roots []process, maxThreads int) (members []member, hasMore bool) {
	found := roots
	extraThreads := 0
	for i := 0; i < len(found); i++ {
		m := found[i].withThreads()
		members = append(members, m)
		extraThreads += max(0, len(m.threads)-1)
		if len(found)+extraThreads > maxThreads {
			for _, p := range found[i+1 : max(i+1, min(len(found), maxThreads))] {
				members = append(members, p.withThreads())
			}
			return members, true
		}
		for _, thread := range m.threads {
			found = append(found, m.childrenOf(thread.PID)...)
		}
	}
	return members, false
}

// cpu returns the process's own CPU time, and that of the children that it has reaped.
func (p process) cpu() (own, reaped time.Duration) {
	const tick = 10 * time.Millisecond // the unit of these times, on every architecture
	proc, err := procFS().Proc(int(p))
	if err != nil {
		return 0, 0
	}
	stat, _ := proc.Stat()
	return time.Duration(stat.UTime+stat.STime) * tick, time.Duration(stat.CUTime+stat.CSTime) * tick
}

// isRunnable reports whether some thread has a core, or waits for a core or for the disk.
func (m member) isRunnable() bool {
	return slices.ContainsFunc(m.threads, func(thread procfs.Proc) bool {
		stat, _ := thread.Stat()
		// A thread that waits in vfork has the same state as one that waits for the disk.
		return stat.State == "R" || stat.State == "D" && m.childrenOf(thread.PID) == nil
	})
}

// memory returns how many bytes are resident, and the most that ever were.
func (m member) memory() (now, peak int64) {
	for _, thread := range m.threads { // Any thread has the figures, unless it has exited.
		if status, _ := thread.NewStatus(); status.VmHWM > 0 {
			return int64(status.VmRSS), int64(status.VmHWM)
		}
	}
	return 0, 0
}

// proportionalMemory divides each resident page among the processes that share it.
func (m member) proportionalMemory() int64 {
	for _, thread := range m.threads {
		if rollup, _ := thread.ProcSMapsRollup(); rollup.Pss > 0 {
			return int64(rollup.Pss)
		}
	}
	return 0
}
