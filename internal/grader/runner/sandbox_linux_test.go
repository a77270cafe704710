package runner

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

func TestTheFilterDeniesOnlyWhatItLists(t *testing.T) {
	program, err := filterProgram()
	if err != nil {
		t.Skip(err)
	}
	vm, err := bpf.NewVM(program)
	if err != nil {
		t.Fatal(err)
	}
	native, _ := arch.GetInfo("")
	allows := func(set arch.AuditArch, number int, flags uint32) bool {
		// The fields of seccomp_data, as words in the order that this machine reads them.
		data, _ := binary.Append(nil, binary.BigEndian, []uint32{uint32(number), uint32(set), 0, 0, flags, 0})
		action, _ := vm.Run(data)
		return seccomp.Action(action) == seccomp.ActionAllow
	}
	for name, number := range native.SyscallNames {
		if allows(native.ID, number, 0) == slices.Contains(deniedCalls, name) || allows(arch.I386.ID, number, 0) {
			t.Errorf("the wrong action for %s", name)
		}
	}
	if allows(native.ID, native.SyscallNames["clone"], unix.CLONE_NEWUSER) {
		t.Error("a program can make a user namespace")
	}
}

// openWith opens a sandbox whose bwrap first runs a script. The test is skipped where the real one does not work.
func openWith(t *testing.T, script string) (*Runner, *Sandbox, error) {
	bubblewrap, _ := exec.LookPath("bwrap")
	if exec.Command(bubblewrap, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true").Run() != nil {
		t.Skip("bwrap does not work here")
	}
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/bwrap", []byte("#!/bin/sh\n"+script+"\nexec "+bubblewrap+` "$@"`), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	r := New(1)
	t.Cleanup(r.Close)
	s, err := OpenSandbox(t.Context(), r, t.TempDir(), nil)
	return r, s, err
}

const likeVersion06 = `case " $* " in *" --size "*) echo "bwrap: Unknown option --size" >&2; exit 1; esac`

func TestWhatAProgramHasInTheSandbox(t *testing.T) {
	for version, wrapper := range map[string]string{"installed": "", "0.6": likeVersion06} {
		t.Run(version, func(t *testing.T) {
			r, s, err := openWith(t, wrapper)
			if err != nil {
				t.Fatal(err)
			}
			for script, want := range map[string]string{
				"ls -A; echo a >f; echo b >/dev/shm/g; cat /tmp/f /dev/shm/g":           "a\nb\n",
				"ls -A /tmp /dev/shm | grep -c '^[fg]$'":                                "0\n",
				"for d in share src local/share local/bin; do ls -d /usr/$d 2>&-; done": "",
				"ulimit -H -n; grep -c '^Seccomp:.2' /proc/self/status":                 "256\n1\n",
				"unshare -U true 2>&- || echo refused":                                  "refused\n",
				"head -c 70000000 /dev/zero >f 2>&- && echo written; rm f; exit 1":      "",
				"echo 'bwrap: no' >&2; echo '{\"exit-code\": 0}' 2>&- >&3; exit 1":      "bwrap: no\n",
				"grep -c '^Max processes  *512 ' /proc/self/limits":                     "1\n",
			} {
				_, got, err := r.Tool(t.Context(), s.program([]string{"sh", "-c", script}, Tools{}), generous)
				if got != want || err != nil {
					t.Errorf("%s: got %q, %v", script, got, err)
				}
			}
			if left, _ := filepath.Glob(s.scratch + "/*"); len(left) > 0 {
				t.Errorf("%v is left", left)
			}
			_, _, err = r.Tool(t.Context(), s.program([]string{"/absent"}, Tools{}), generous)
			if err == nil || errors.Is(err, ErrNotExecutable) || !strings.Contains(err.Error(), "bwrap: execvp /absent") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAppArmorsRefusalComesWithItsRemedy(t *testing.T) {
	_, _, err := openWith(t, "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1")
	if setup, ok := errors.AsType[*SetupError](err); !ok || !strings.Contains(setup.Commands[1], "bwrap-userns-restrict") {
		t.Errorf("got %v", err)
	}
}
