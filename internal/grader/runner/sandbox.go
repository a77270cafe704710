package runner

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The sizes of the folders that may be written, in bytes.
const (
	MaxRunFiles     = 64 << 20
	MaxBuildFiles   = 256 << 20
	maxSharedMemory = 8 << 20
)

// The paths inside the sandbox.
const (
	buildFolder  = "/program"
	ownFolder    = "/tmp"
	sharedMemory = "/dev/shm" // Python's multiprocessing keeps its locks here.
)

// locale lets javac and java use Chinese names.
const locale = "LC_ALL=C.UTF-8"

// A Sandbox makes the commands that run a compiler or a program inside bubblewrap. Such a program sees
// its toolchain's files, its own build, and one empty folder that it may write in.
type Sandbox struct {
	scratch    string // holds the runs' folders, if they are on disk
	bubblewrap string // empty for no sandbox
	secrets    []string
	sizesTmpfs bool   // bubblewrap is 0.7 or later
	processCap uint64 // 0 if the kernel would count the user's other processes too
}

// NoSandbox returns a stand-in whose commands only get a folder of their own, inside scratch.
func NoSandbox(scratch string) *Sandbox { return &Sandbox{scratch: scratch} }

const orNoSandbox = "or pass --no-sandbox if you trust every program"

// OpenSandbox returns a sandbox that it has tried. The secrets are files and folders
// that must stay hidden even if they lie among a toolchain's files.
func OpenSandbox(ctx context.Context, on *Runner, scratch string, secrets []string) (*Sandbox, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the sandbox needs Linux and bubblewrap; " +
			"grade there, which on Windows means in WSL 2, " + orNoSandbox)
	}
	bubblewrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("the sandbox needs bwrap; install the package bubblewrap, " + orNoSandbox)
	}
	s := &Sandbox{scratch: scratch, bubblewrap: bubblewrap, secrets: realPaths(append(secrets, scratch))}
	s.sizesTmpfs = true
	if s.try(ctx, on) != nil {
		s.sizesTmpfs = false
		if err := s.try(ctx, on); err != nil {
			return nil, explainSandboxFailure(err)
		}
	}
	// This cap leaves room for the trial's own processes, but not for our threads outside the sandbox.
	s.processCap = 3
	if s.try(ctx, on) == nil {
		s.processCap = 2 * MaxThreads // A program meets MaxThreads first, and so gets one verdict on any kernel.
	} else {
		s.processCap = 0
	}
	return s, ctx.Err()
}

func (s *Sandbox) try(ctx context.Context, on *Runner) error {
	trial := s.program([]string{"/bin/sh", "-c", ":"}, Tools{})
	_, err := on.Output(ctx, trial, Limits{Time: 10 * time.Second, Memory: 1 << 30})
	return err
}

// A SetupError says why the sandbox does not work, and which commands mend that.
type SetupError struct {
	Reason   string
	Commands []string
}

func (e *SetupError) Error() string { return e.Reason }

func explainSandboxFailure(err error) error {
	reason := fmt.Sprint("the sandbox does not work here: its trial ", err)
	// AppArmor lets bubblewrap make a user namespace, and then denies the first use of it.
	if !strings.Contains(reason, "RTM_NEWADDR") && !strings.Contains(reason, "uid map: Permission denied") {
		return errors.New(reason + "; install bubblewrap 0.6 or later and allow it user namespaces, " + orNoSandbox)
	}
	return &SetupError{
		Reason: reason + ". On Ubuntu 24.04, AppArmor causes that, and these commands mend it:",
		Commands: []string{
			"sudo apt install apparmor-profiles",
			"sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/",
			"sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
		},
	}
}

// Tools are what a toolchain needs besides the system's own programs and libraries.
type Tools struct {
	// Paths are files and folders that become visible whole.
	Paths []string
	// Prefixes are installations, with folders such as bin and lib. Only such folders become visible.
	Prefixes []string
}

// Compiler returns a command that starts in the folder of a build, and may write there.
func (s *Sandbox) Compiler(args []string, tools Tools, build string) Command {
	command := s.wrap(args, tools, buildFolder, []string{"--bind", build, buildFolder})
	command.Folder = Folder{Path: build, MaxSize: MaxBuildFiles}
	return command
}

// PathOf returns the path at which a Program finds the folder of its build.
func (s *Sandbox) PathOf(build string) string {
	if s.bubblewrap == "" {
		return build
	}
	return buildFolder
}

// Program returns a command that may read the folder of a build. It starts in a new folder for each run.
func (s *Sandbox) Program(args []string, tools Tools, build string) Command {
	return s.program(args, tools, "--ro-bind", build, buildFolder)
}

// File is Program for one file. The arguments are those of its interpreter, or none.
func (s *Sandbox) File(args []string, tools Tools, file string) Command {
	inside := path.Join(buildFolder, filepath.Base(file))
	return s.program(append(slices.Clip(args), inside), tools, "--ro-bind", file, inside)
}

func (s *Sandbox) program(args []string, tools Tools, mounts ...string) Command {
	if s.sizesTmpfs {
		return s.wrap(args, tools, ownFolder, append(mounts,
			"--size", strconv.Itoa(MaxRunFiles), "--tmpfs", ownFolder,
			"--size", strconv.Itoa(maxSharedMemory), "--tmpfs", sharedMemory))
	}
	// A tmpfs of no size could fill the memory. So the folder is on disk, where the supervisor watches it.
	mounts = append(mounts, "--bind", ".", ownFolder, "--bind", ".", sharedMemory)
	command := s.wrap(args, tools, ownFolder, mounts)
	command.Folder = Folder{Path: s.scratch, New: true, MaxSize: MaxRunFiles}
	return command
}

// wrap takes the folder in which the command starts, which one of the mounts must make writable.
func (s *Sandbox) wrap(args []string, tools Tools, home string, mounts []string) Command {
	if s.bubblewrap == "" {
		return Command{Args: args, Env: []string{locale}}
	}
	v := newView(tools, s.secrets)
	return Command{
		Args: slices.Concat(
			// There is no --as-pid-1, because signals do not work as usual on the first process.
			[]string{s.bubblewrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"},
			[]string{"--json-status-fd", "3", "--block-fd", "4", "--seccomp", "5"},
			[]string{"--proc", "/proc", "--dev", "/dev"},
			mounts,
			v.options(),
			[]string{"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", home, "--"},
			args,
		),
		Env:        append(v.searchPaths(), locale, "HOME="+home, "TMPDIR="+home),
		Sandboxed:  true,
		ProcessCap: s.processCap,
	}
}
