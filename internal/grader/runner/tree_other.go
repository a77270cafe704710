//go:build unix && !linux

package runner

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

const platformCaveat = "on this platform memory is neither limited nor measured, " +
	"CPU time is checked only when a program ends, and a child that leaves its process group is not ended"

// Here a process tree is only a process group, and its leader is the supervisor's only child.
type processTree struct {
	cmd     *exec.Cmd
	changes chan os.Signal
}

func startTree(cmd *exec.Cmd, _ *request) (*processTree, error) {
	t := &processTree{cmd: cmd, changes: make(chan os.Signal, 1)}
	signal.Notify(t.changes, syscall.SIGCHLD)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		signal.Stop(t.changes)
		return nil, err
	}
	return t, nil
}

func (*processTree) sample() sample { return sample{} }

// awaitExit also returns for a program that stops itself, which is then killed.
func (t *processTree) awaitExit() { <-t.changes }

func (t *processTree) kill() { killChild(t.cmd.Process.Pid) }

func (t *processTree) finish() exitInfo {
	_ = t.cmd.Wait()
	signal.Stop(t.changes)
	state := t.cmd.ProcessState
	return exitInfo{recorded: Usage{CPU: state.UserTime() + state.SystemTime()}}
}
