package runner

import (
	"encoding/binary"
	"fmt"
	"sync"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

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
