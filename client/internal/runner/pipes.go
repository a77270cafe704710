package runner

import (
	"cmp"
	"os"
	"os/exec"
)

// pipes is our ends of a program's standard streams. With those that os/exec
// makes, Wait would lose output or wait for the program's children.
type pipes struct {
	stdin, stdout, stderr *os.File
}

func start(cmd *exec.Cmd) (pipes, error) {
	var ours, theirs pipes
	var errs [3]error
	theirs.stdin, ours.stdin, errs[0] = os.Pipe()
	ours.stdout, theirs.stdout, errs[1] = os.Pipe()
	ours.stderr, theirs.stderr, errs[2] = os.Pipe()
	defer theirs.close()
	err := cmp.Or(errs[:]...)
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs.stdin, theirs.stdout, theirs.stderr
		err = cmd.Start()
	}
	if err != nil {
		ours.close()
	}
	return ours, err
}

func (p pipes) close() {
	_, _, _ = p.stdin.Close(), p.stdout.Close(), p.stderr.Close()
}
