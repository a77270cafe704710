package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

const platformCaveat = ""

// On Linux the supervisor is a subreaper: every orphan among its descendants becomes its own child.
// So no process can leave the tree, by setsid or otherwise, and each is counted when it is reaped.
type processTree struct {
	cmd     *exec.Cmd
	limits  Limits
	sandbox *sandboxControl // nil outside the sandbox

	// ownCPU is each process's time at the latest sample. The system keeps
	// no account of a process whose parent ignores SIGCHLD.
	ownCPU    map[process]time.Duration
	sawMemory bool
	lastTotal int64 // of memory, at the latest sample
}

func startTree(cmd *exec.Cmd, r *request) (t *processTree, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	// In a group of its own, a program that signals its group does not hit the supervisor.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	t = &processTree{cmd: cmd, limits: r.Limits, ownCPU: map[process]time.Duration{}}
	if r.Command.Sandboxed {
		t.sandbox, err = startSandbox(cmd, r.Command)
		return t, err
	}
	return t, cmd.Start()
}

func (t *processTree) sample() sample {
	maxThreads := 1000 // That bounds the cost of one sample.
	if t.sandbox != nil {
		const bubblewraps = 2
		maxThreads = MaxThreads + bubblewraps
	}
	roots := adopted()
	if leader := process(t.cmd.Process.Pid); !slices.Contains(roots, leader) {
		roots = append(roots, leader)
	}
	members, hasMore := listTree(roots, maxThreads)
	if hasMore && t.sandbox != nil {
		return sample{crowded: true} // A fork loop is growing, so there is no time to measure it.
	}
	s := sample{activity: sleeping}
	var resident int64
	for _, p := range members {
		own, reaped := p.cpu()
		s.usage.CPU += own + reaped
		t.ownCPU[p.process] = max(t.ownCPU[p.process], own)
		if s.activity == sleeping && p.isRunnable() {
			s.activity = runnable
		}
		now, peak := p.memory()
		resident += now
		s.usage.Peak = max(s.usage.Peak, peak)
	}
	t.sawMemory = t.sawMemory || s.usage.Peak > 0

	var ownTotal time.Duration
	for _, own := range t.ownCPU {
		ownTotal += own
	}
	s.usage = s.usage.Max(Usage{CPU: ownTotal, Peak: t.totalMemory(members, resident)})
	return s
}

// totalMemory returns what all the members hold together. It returns 0 if that is surely within the limit,
// because the exact figure is slow to get. The sum of resident sizes counts shared pages many times.
func (t *processTree) totalMemory(members []member, resident int64) int64 {
	var total int64
	if resident > t.limits.Memory {
		for _, p := range members {
			total += p.proportionalMemory()
		}
	}
	// Between vfork and exec, a child seems to hold all its parent's memory. So a total must be seen twice.
	seenTwice := min(total, t.lastTotal)
	t.lastTotal = total
	return seenTwice
}

func (t *processTree) awaitExit() {
	for {
		var info unix.Siginfo
		err := unix.Waitid(unix.P_PID, t.cmd.Process.Pid, &info, unix.WEXITED|unix.WNOWAIT, nil)
		if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}

func (t *processTree) kill() { killChild(t.cmd.Process.Pid) }

func (t *processTree) finish() exitInfo {
	_ = t.cmd.Wait()
	orphans, survivors := reapOrphans()
	end := exitInfo{recorded: orphans, survivors: survivors}
	if t.sandbox != nil {
		// Bubblewrap does not reap its child, which is the program's parent. So the program is among the orphans.
		end.sandboxFailed = !<-t.sandbox.programExited
		return end
	}
	leader := t.leaderUsage()
	end.recorded = Usage{CPU: leader.CPU + orphans.CPU, Peak: max(leader.Peak, orphans.Peak)}
	return end
}

// reapOrphans ends the supervisor's descendants, and returns what they used.
func reapOrphans() (usage Usage, survivors bool) {
	for deadline := time.Now().Add(endTime); time.Now().Before(deadline); {
		var record syscall.Rusage
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG|syscall.WALL, &record)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return usage, false
		case pid > 0:
			orphan := usageOf(&record)
			usage.CPU += orphan.CPU
			usage.Peak = max(usage.Peak, orphan.Peak)
		default:
			killAdopted()
		}
	}
	return usage, true
}

func (t *processTree) leaderUsage() Usage {
	record := t.cmd.ProcessState.SysUsage().(*syscall.Rusage)
	usage := usageOf(record)
	switch {
	case exceedsOwnPeak(usage.Peak):
	case t.sawMemory:
		usage.Peak = 0
	default:
		// The program ended before the first sample, so it has had no time to free the pages that it touched.
		usage.Peak = int64(record.Minflt) * int64(os.Getpagesize()) //nolint:unconvert // It may be int32.
	}
	return usage
}

// killAdopted kills the supervisor's own children, with their groups. Their children are adopted in turn.
func killAdopted() {
	for _, p := range adopted() {
		killChild(int(p))
	}
	time.Sleep(200 * time.Microsecond) // A blocking wait could not give up on a process that resists.
}

func usageOf(record *syscall.Rusage) Usage {
	peak := int64(record.Maxrss) << 10 //nolint:unconvert // It is int32 on 32-bit systems.
	return Usage{CPU: time.Duration(record.Utime.Nano() + record.Stime.Nano()), Peak: peak}
}

var ourPeak int64 // when it was last looked at

// exceedsOwnPeak reports whether a child's peak memory is clearly above the supervisor's.
// A child inherits the supervisor's peak, so a lower figure says nothing about the child.
func exceedsOwnPeak(bytes int64) bool {
	const rough = 2 << 20 // The kernel's counts lag a little.
	if bytes > ourPeak+rough {
		_, ourPeak = process(os.Getpid()).withThreads().memory()
	}
	return bytes > ourPeak+rough
}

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
