package runner

import (
	"cmp"
	"errors"
	"math"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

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

// The rest of this file wraps the calls of Windows that a process tree needs.

var (
	ntResumeProcess      = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")
	getProcessMemoryInfo = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
)

type jobObject windows.Handle

// newJob returns a job that kills its processes when it is closed. A crash in it opens no dialogue box.
func newJob(maxCommit int64) (jobObject, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, os.NewSyscallError("CreateJobObject", err)
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	var pinner runtime.Pinner // The call takes the address as a number, so the memory must not move.
	pinner.Pin(limits)
	defer pinner.Unpin()
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION | windows.JOB_OBJECT_LIMIT_JOB_MEMORY
	limits.JobMemoryLimit = uintptr(min(maxCommit, math.MaxInt))
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	if err != nil {
		_ = windows.CloseHandle(handle)
		return 0, os.NewSyscallError("SetInformationJobObject", err)
	}
	return jobObject(handle), nil
}

// addAndResume takes a suspended process. os/exec does not keep its thread, which ResumeThread would need.
func (j jobObject) addAndResume(process *os.Process) error {
	var err error
	handleErr := process.WithHandle(func(handle uintptr) {
		err = windows.AssignProcessToJobObject(windows.Handle(j), windows.Handle(handle))
		if err != nil {
			return
		}
		status, _, _ := ntResumeProcess.Call(handle)
		if status != 0 {
			err = windows.NTStatus(status)
		}
	})
	return cmp.Or(handleErr, err)
}

// processList is JOBOBJECT_BASIC_PROCESS_ID_LIST.
type processList struct {
	_, listed uint32
	pids      [1000]uintptr
}

// account is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type account struct {
	user, kernel int64
	_            [2]int64
	_            [4]uint32
}

// query returns zeros if it fails.
func query[T processList | account](j jobObject, class int32) *T {
	info := new(T)
	var pinner runtime.Pinner
	pinner.Pin(info)
	defer pinner.Unpin()
	address := uintptr(unsafe.Pointer(info))
	_ = windows.QueryInformationJobObject(windows.Handle(j), class, address, uint32(unsafe.Sizeof(*info)), nil)
	return info
}

// processes lists the job's running processes, up to a number.
func (j jobObject) processes() (pids []uint32) {
	list := query[processList](j, windows.JobObjectBasicProcessIdList)
	for _, pid := range list.pids[:list.listed] {
		pids = append(pids, uint32(pid))
	}
	return pids
}

// cpu returns the time of every process that has ever been in the job.
func (j jobObject) cpu() time.Duration {
	const timeUnit = 100 * time.Nanosecond
	total := query[account](j, windows.JobObjectBasicAccountingInformation)
	return time.Duration(total.user+total.kernel) * timeUnit
}

// memoryCounters is PROCESS_MEMORY_COUNTERS. Its sizes are in bytes.
type memoryCounters struct {
	_                                  [2]uint32
	PeakWorkingSetSize, WorkingSetSize uintptr
	_                                  [4]uintptr
	PagefileUsage                      uintptr // private memory that is committed
	_                                  uintptr
}

func memoryOf(process windows.Handle) (memory memoryCounters) {
	size := unsafe.Sizeof(memory)
	_, _, _ = getProcessMemoryInfo.Call(uintptr(process), uintptr(unsafe.Pointer(&memory)), size)
	return memory
}
