package runner

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// maxOpenFiles bounds the memory that one process can hold in the buffers of pipes and sockets.
const maxOpenFiles = 256

// A sandboxControl is a supervisor's side of one run of bubblewrap.
type sandboxControl struct {
	status  *os.File // on which bubblewrap reports
	release *os.File // bubblewrap starts the program when this is closed
	// programExited gets one value, when bubblewrap has exited.
	programExited chan bool
}

// startSandbox starts bubblewrap with the descriptors that Sandbox.wrap names.
func startSandbox(cmd *exec.Cmd, command Command) (*sandboxControl, error) {
	rules, err := filterFile()
	if err != nil {
		return nil, err
	}
	defer rules.Close()
	status, theirStatus, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirStatus.Close()
	theirRelease, release, err := os.Pipe()
	if err != nil {
		_ = status.Close()
		return nil, err
	}
	defer theirRelease.Close()
	c := &sandboxControl{status: status, release: release, programExited: make(chan bool, 1)}
	cmd.ExtraFiles = []*os.File{theirStatus, theirRelease, rules}
	if err := cmd.Start(); err != nil {
		c.close()
		return nil, err
	}
	go func() { c.programExited <- c.follow(process(cmd.Process.Pid), command) }()
	return c, nil
}

func filterFile() (*os.File, error) {
	rules, err := filter()
	if err != nil {
		return nil, err
	}
	file, err := scratchFile()
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteAt(rules, 0); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// follow reads bubblewrap's reports, and returns whether the program started and then exited.
// The program cannot write such a report, as it could a message on standard error.
func (c *sandboxControl) follow(bubblewrap process, command Command) (programExited bool) {
	defer c.close()
	reports := json.NewDecoder(c.status)
	for {
		var report struct {
			Child    process `json:"child-pid"`
			ExitCode *int    `json:"exit-code"`
		}
		if reports.Decode(&report) != nil {
			return false
		}
		if report.ExitCode != nil {
			return true
		}
		members, _ := listTree([]process{bubblewrap}, MaxThreads)
		if slices.ContainsFunc(members, func(m member) bool { return m.process == report.Child }) {
			limitSandbox(report.Child, command)
		}
		_ = c.release.Close()
	}
}

// limitSandbox sets the limits that the program inherits from the sandbox's first process. Set any earlier,
// the limit on processes would count all of the user's. Sampling still holds a program if a call fails.
func limitSandbox(first process, command Command) {
	set := func(resource int, value uint64) {
		_ = unix.Prlimit(int(first), resource, &unix.Rlimit{Cur: value, Max: value}, nil)
	}
	set(unix.RLIMIT_NOFILE, maxOpenFiles)
	if command.ProcessCap > 0 {
		set(unix.RLIMIT_NPROC, command.ProcessCap)
	}
	if command.Folder.MaxSize > 0 {
		// This limit also covers deleted files, which measuring the folder would miss. It is one byte
		// above MaxSize, so that an ordinary file can pass the folder's limit and be reported for that.
		set(unix.RLIMIT_FSIZE, uint64(command.Folder.MaxSize)+1)
	}
}

func (c *sandboxControl) close() {
	_ = c.status.Close()
	_ = c.release.Close()
}

// deniedCalls are the system calls that no solution needs, and that would let one get round the sandbox.
var deniedCalls = []string{
	// These hold memory that is resident in no process.
	"memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open", "vmsplice",
	"io_setup", "io_uring_setup", "bpf", "perf_event_open", "userfaultfd", "fanotify_init",
	// These make namespaces and file systems. A filter cannot see
	// the flags of clone3, and libc can do without it.
	"unshare", "setns", "clone3", "mount", "fsopen", "fspick", "open_tree", "pivot_root", "chroot",
	// The kernel's keyrings are the user's.
	"add_key", "request_key", "keyctl",
	// These could take over bubblewrap's own process, which reports how the program ended.
	"ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd",
}

// refuse makes a call fail with ENOSYS. A library then does what it would on a kernel that lacks the call.
const refuse = seccomp.ActionErrno | seccomp.Action(unix.ENOSYS)

// filterProgram returns the system-call filter. It lists what is denied, and not what
// is allowed, because the kernel takes 2 ms to load the longer list, twice in every run.
func filterProgram() ([]bpf.Instruction, error) {
	native, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	newUser := seccomp.Condition{Argument: 0, Operation: seccomp.BitsSet, Value: unix.CLONE_NEWUSER}
	cloneNewUser := seccomp.NameWithConditions{Name: "clone", Conditions: []seccomp.Condition{newUser}}
	policy := seccomp.Policy{
		DefaultAction: seccomp.ActionAllow,
		Syscalls: []seccomp.SyscallGroup{{
			Action:             refuse,
			Names:              deniedCalls,
			NamesWithCondtions: []seccomp.NameWithConditions{cloneNewUser},
		}},
	}
	instructions, err := policy.Assemble()
	// The policy would allow every call of another instruction set, such as those of i386 on amd64.
	const archOffset = 4
	onlyNative := []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(native.ID), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(refuse)},
	}
	return append(onlyNative, instructions...), err
}

// filter returns the filter as bubblewrap reads it.
var filter = sync.OnceValues(func() ([]byte, error) {
	instructions, err := filterProgram()
	if err != nil {
		return nil, fmt.Errorf("no system-call filter: %w", err)
	}
	raw, err := bpf.Assemble(instructions)
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
})
