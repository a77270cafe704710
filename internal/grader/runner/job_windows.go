package runner

import (
	"cmp"
	"math"
	"os"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// This file wraps the calls of Windows that a process tree needs.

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
