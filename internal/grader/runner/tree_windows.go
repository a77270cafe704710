package runner

import (
	"errors"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

const platformCaveat = ""

// spareCommit is how far past the memory limit a job may commit, in bytes. The limit itself is on resident
// memory, as on Linux, because a JVM or a large unused array commits much more than it ever touches.
const spareCommit = 2 << 30

// On Windows a process tree is a job object. No process can
// leave it, and all of them end when the supervisor dies.
type processTree struct {
	cmd *exec.Cmd
	job jobObject
	// members holds every process that has been seen, so that its peak can be read after it ends.
	members map[uint32]windows.Handle
}

func startTree(cmd *exec.Cmd, r *request) (*processTree, error) {
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // On Windows, a bare name means the file in the current folder.
	}
	job, err := newJob(r.Limits.Memory + spareCommit)
	if err != nil {
		return nil, err
	}
	t := &processTree{cmd: cmd, job: job, members: map[uint32]windows.Handle{}}
	// The program must be in the job before it can start a child.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED}
	if err := cmd.Start(); err != nil {
		t.close()
		return nil, err
	}
	if err := job.addAndResume(cmd.Process); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		t.close()
		return nil, err
	}
	t.remember(uint32(cmd.Process.Pid))
	return t, nil
}

func (t *processTree) remember(pid uint32) {
	if _, known := t.members[pid]; known {
		return
	}
	const access = windows.PROCESS_QUERY_INFORMATION | windows.PROCESS_VM_READ | windows.SYNCHRONIZE
	if handle, err := windows.OpenProcess(access, false, pid); err == nil {
		t.members[pid] = handle
	}
}

func (t *processTree) sample() sample {
	for _, pid := range t.job.processes() {
		t.remember(pid)
	}
	var usage Usage
	var private int64
	for _, handle := range t.members {
		memory := memoryOf(handle)
		usage.Peak = max(usage.Peak, int64(memory.PeakWorkingSetSize))
		private += int64(min(memory.WorkingSetSize, memory.PagefileUsage)) // This leaves out shared libraries.
	}
	return sample{usage: usage.Max(Usage{CPU: t.job.cpu(), Peak: private})}
}

// awaitExit may release the process, because kill needs no number here.
func (t *processTree) awaitExit() { _ = t.cmd.Wait() }

func (t *processTree) kill() { _ = windows.TerminateJobObject(windows.Handle(t.job), 1) }

func (t *processTree) finish() exitInfo {
	defer t.close()
	usage := t.sample().usage
	deadline := time.Now().Add(endTime)
	for _, handle := range t.members {
		_, _ = windows.WaitForSingleObject(handle, uint32(max(0, time.Until(deadline).Milliseconds())))
	}
	return exitInfo{recorded: usage}
}

func (t *processTree) close() {
	for _, handle := range t.members {
		_ = windows.CloseHandle(handle)
	}
	_ = windows.CloseHandle(windows.Handle(t.job))
}
