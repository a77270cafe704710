// Package reexec starts a copy of this program as a helper process, for work that must not share our fate:
// supervising a contestant's program, and unpacking an archive that could exhaust the memory.
//
// Declare a [Role], call its Serve from init, and start its Command.
package reexec

import (
	"os"
	"os/exec"
	"runtime"
)

// A Role is a job for a copy of this program. It is the copy's first argument, in the place of its name.
type Role string

// Command returns a command that starts a copy in this role.
func (r Role) Command() *exec.Cmd {
	cmd := &exec.Cmd{Args: []string{string(r)}, SysProcAttr: detached()}
	if runtime.GOOS == "linux" {
		cmd.Path = "/proc/self/exe" // This works even if the file has been replaced since we started.
	} else {
		cmd.Path, cmd.Err = os.Executable()
	}
	return cmd
}

// Serve calls main and exits, if this process was started in this role. Otherwise it does nothing.
// The role's package calls it from init. So a copy can never reach the program's own main,
// where a test binary would run its whole suite again.
func (r Role) Serve(main func()) {
	if len(os.Args) == 1 && os.Args[0] == string(r) {
		main()
		os.Exit(0)
	}
}
