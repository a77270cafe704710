package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/candyring/candyring/internal/lazyregexp"
)

// execute runs a job's program in the supervisor, and ends every process that the program started.
func (j *job) execute(ctx context.Context) reply {
	folder, leave, err := j.Command.Folder.enter()
	if err != nil {
		return notStarted(err)
	}
	defer leave()
	// We make the pipes ourselves, because otherwise Wait would wait for the program's children too.
	stdout, theirStdout, stdoutErr := os.Pipe()
	stderr, theirStderr, stderrErr := os.Pipe()
	closePipes := func() {
		_ = stdout.Close()
		_ = stderr.Close()
	}
	defer closePipes()
	cmd := j.Command.inFolder(folder)
	cmd.Stdin = j.input
	cmd.Stdout = theirStdout
	cmd.Stderr = theirStderr
	if j.Command.MergeStderr {
		cmd.Stderr = theirStdout
	}
	cmd.Err = cmp.Or(stdoutErr, stderrErr, cmd.Err)
	j.Limits.setInherited()
	tree, err := startTree(cmd, &j.request)
	_ = theirStdout.Close()
	_ = theirStderr.Close()
	if err != nil {
		return j.startFailure(err)
	}

	ctx, stopProgram := context.WithCancel(ctx)
	defer stopProgram()
	var outputSize int64
	var outputErr error
	var messages Tail
	var copying sync.WaitGroup
	copying.Go(func() {
		outputSize, outputErr = io.Copy(j.output, io.LimitReader(stdout, j.MaxOutput+1))
		if outputSize > j.MaxOutput || outputErr != nil {
			stopProgram()
		}
	})
	copying.Go(func() { _, _ = io.Copy(&messages, stderr) })

	end := j.watch(ctx, tree, folder)
	// A process that could not be ended may still hold the pipes.
	closeLater := time.AfterFunc(time.Second, closePipes)
	defer closeLater.Stop()
	copying.Wait()

	answer := reply{Last: end.survivors} // They must not count towards the next program.
	outcome := j.outcomeOf(end, outputSize, cmd.ProcessState, messages)
	switch {
	case outputErr != nil && !errors.Is(outputErr, os.ErrClosed):
		answer.Error = "gave output that could not be kept: " + outputErr.Error()
	case end.starved && outcome.Ending == OverWall:
		answer.Error = fmt.Sprintf("got too little of the machine's time to finish in %v", j.Limits.maxAge())
	case end.sandboxFailed && outcome.Ending == Failed:
		// The program has not run, so all that was printed is bubblewrap's.
		_, _ = io.Copy(&messages, io.NewSectionReader(j.output, 0, outputSize))
		answer.Error = "could not be started: " + cmp.Or(ErrorLine(string(messages)), outcome.Status)
	default:
		answer.Outcome = outcome
		answer.OutputSize = outputSize
	}
	return answer
}

func (j *job) outcomeOf(end watched, outputSize int64, state *os.ProcessState, stderr []byte) Outcome {
	o := Outcome{Ending: j.endingOf(end, outputSize, state), Usage: end.usage, Status: state.String()}
	switch o.Ending {
	case SlightlyOverCPU:
		o.Doubtful = true // Other work on the same core or cache makes a program slower.
	case OverWall:
		o.Doubtful = runtime.GOOS != "linux" // There the clock leaves out waiting, so the program slept.
	case Failed:
		const windowsException = 0xC // the top four bits of the code
		o.ExitCode = state.ExitCode()
		o.ErrorLine = ErrorLine(string(stderr))
		signal := j.signalOf(state)
		o.Crashed = signal != 0 || uint32(o.ExitCode)>>28 == windowsException
		o.Doubtful = signal == syscall.SIGKILL // The system sends that when it is short of memory.
		if signal != 0 {
			o.Status = "signal: " + signal.String()
		}
	}
	return o
}

func (j *job) endingOf(end watched, outputSize int64, state *os.ProcessState) Ending {
	switch {
	case outputSize > j.MaxOutput:
		return OverOutput
	case end.overfull:
		return OverFiles
	case end.usage.Peak > j.Limits.Memory:
		return OverMemory
	case end.crowded:
		return OverThreads
	case end.usage.CPU > j.Limits.cpuCutoff():
		return OverCPU
	case end.usage.CPU > j.Limits.Time:
		return SlightlyOverCPU
	case end.stopped:
		return OverWall
	case !state.Success():
		return Failed
	}
	return Finished
}

// signalOf returns the signal that ended a program, or 0.
func (j *job) signalOf(state *os.ProcessState) syscall.Signal {
	const bySignal = 128 // plus the signal's number, is how bubblewrap exits
	status := state.Sys().(syscall.WaitStatus)
	code := state.ExitCode()
	switch {
	case status.Signaled():
		return status.Signal()
	case j.Command.Sandboxed && bySignal < code && code < bySignal+32:
		return syscall.Signal(code - bySignal)
	}
	return 0
}

func notStarted(err error) reply { return reply{Error: "could not be started: " + err.Error()} }

// startFailure tells the faults of a program's own file from those of the machine.
func (j *job) startFailure(err error) reply {
	faultsOfFile := []error{exec.ErrNotFound, exec.ErrDot, fs.ErrNotExist, fs.ErrPermission, syscall.ENOEXEC}
	for _, fault := range faultsOfFile {
		if errors.Is(err, fault) && !j.Command.Sandboxed {
			return reply{Error: withHint(err, j.Command.Args[0]).Error(), NotExecutable: true}
		}
	}
	return notStarted(err)
}

// withHint explains why a file that exists did not start.
func withHint(err error, program string) error {
	_, absent := os.Stat(program)
	switch {
	case absent != nil:
		return err
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; for the file here, write ./%s", err, program)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; its #! line may name a missing interpreter, or end in CRLF", err)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("%w; a script needs a #! line, and a source needs compiling", err)
	}
	return err
}

// maxTail is in bytes. It holds the whole of Java's longest trace, which is 1,024 lines.
const maxTail = 128 << 10

// A Tail keeps at least the last maxTail bytes that are written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if len(*t) > 2*maxTail {
		*t = append((*t)[:0], (*t)[len(*t)-maxTail:]...)
	}
	return len(p), nil
}

// namesError matches the lines in which the runtimes of C, C++, Java, Go, Rust and others name an error.
var namesError = lazyregexp.New(`(?m)^(Exception in thread |terminate called |panic: |fatal error: |` +
	`thread .* panicked |[\w.]*(Error|Exception):|.*Assertion .*failed|.*ERROR: \w+Sanitizer).*`)

var unindented = lazyregexp.New(`(?m)^\S.*`)

// ErrorLine returns the line of standard error that most likely says what went wrong.
func ErrorLine(stderr string) string {
	const maxLine = 1 << 10 // bytes
	stderr = strings.TrimSpace(stderr)
	line := namesError().FindString(stderr)
	// Python names the error after the last frame, and may show earlier errors that the program caught.
	if lastFrame := strings.LastIndex(stderr, "\n  File \""); lastFrame >= 0 {
		line = unindented().FindString(stderr[lastFrame:])
	}
	if line == "" {
		line = stderr[strings.LastIndexByte(stderr, '\n')+1:]
	}
	return strings.TrimSpace(line[:min(len(line), maxLine)])
}
