package runner

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/candyring/candyring/internal/reexec"
)

const supervisorRole reexec.Role = "candy-supervisor"

func init() { supervisorRole.Serve(serve) }

// A request is sent to a supervisor's standard input. The program's input follows it.
type request struct {
	Command   Command
	Limits    Limits
	MaxOutput int64
	InputSize int64
}

// A reply is sent to a supervisor's standard output. The program's output follows a run's final reply.
type reply struct {
	// Interim means that the program is still running, and that only Asleep is set.
	Interim, Asleep bool

	Outcome       Outcome
	Error         string // why there is no outcome
	NotExecutable bool   // the error is the fault of the program's own file
	OutputSize    int64
	Last          bool // the supervisor takes no more requests
}

func (r reply) err() error {
	switch {
	case r.Error == "":
		return nil
	case r.NotExecutable:
		return fmt.Errorf("%w: %s", ErrNotExecutable, r.Error)
	}
	return errors.New(r.Error)
}

// A channel carries requests one way and replies the other.
type channel struct {
	in      *bufio.Reader
	out     *bufio.Writer
	decoder *gob.Decoder
	encoder *gob.Encoder
}

func newChannel(in io.Reader, out io.Writer) *channel {
	c := &channel{in: bufio.NewReader(in), out: bufio.NewWriter(out)}
	c.decoder = gob.NewDecoder(c.in) // From a bufio.Reader, it takes no byte past a message.
	c.encoder = gob.NewEncoder(c.out)
	return c
}

// send writes a message, and then size bytes of a body.
func send[T request | reply](c *channel, message T, body io.Reader, size int64) error {
	if err := c.encoder.Encode(message); err != nil {
		return err
	}
	if _, err := io.CopyN(c.out, body, size); err != nil {
		return err
	}
	return c.out.Flush()
}

// A supervisor is our handle on a supervisor's process. The function serve is the other side.
type supervisor struct {
	*channel
	cmd   *exec.Cmd
	stdin io.Closer
}

func startSupervisor() (*supervisor, error) {
	cmd := supervisorRole.Command()
	cmd.Env = slices.DeleteFunc(os.Environ(), isOurVariable)
	cmd.Stderr = os.Stderr
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	cmd.Err = cmp.Or(cmd.Err, stdinErr, stdoutErr) // Start then fails, and closes the pipe that was made.
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &supervisor{channel: newChannel(stdout, stdin), cmd: cmd, stdin: stdin}, nil
}

func isOurVariable(variable string) bool {
	return strings.HasPrefix(variable, "CANDY_") || strings.HasPrefix(variable, "CANDYD_")
}

// call has the supervisor do one run. An error means that the supervisor is no longer usable.
func (s *supervisor) call(run Run, onSleep func(asleep bool)) (reply, error) {
	var input io.Reader
	if run.Input != nil {
		input = run.Input()
	}
	message := request{run.Command, run.Limits, run.MaxOutput, run.InputSize}
	sendErr := send(s.channel, message, input, run.InputSize)
	if sendErr != nil {
		s.closeStdin() // A supervisor that stopped reading may still say why.
	}
	answer, err := s.finalReply(onSleep)
	if err != nil {
		return answer, cmp.Or(sendErr, err)
	}
	if answer.Error != "" {
		return answer, nil
	}
	output := &io.LimitedReader{R: s.in, N: answer.OutputSize}
	run.Output(output)
	_, err = io.CopyN(io.Discard, output, output.N)
	return answer, err
}

func (s *supervisor) finalReply(onSleep func(asleep bool)) (reply, error) {
	for {
		var answer reply
		if err := s.decoder.Decode(&answer); err != nil || !answer.Interim {
			return answer, err
		}
		onSleep(answer.Asleep)
	}
}

// closeStdin makes the supervisor end its program and exit. The same happens when this process dies.
func (s *supervisor) closeStdin() { _ = s.stdin.Close() }

// close waits until the supervisor has exited.
func (s *supervisor) close() {
	s.closeStdin()
	_, _ = io.Copy(io.Discard, s.in)
	_ = s.cmd.Wait()
}

// serve runs the programs that standard input asks for, until that input ends.
func serve() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c := newChannel(os.Stdin, os.Stdout)
	jobs := make(chan job)
	// Reading goes on during a run, so that the end of the input stops the program at once.
	go func() {
		defer stop()
		for {
			j, ok := receive(c)
			if !ok {
				return
			}
			jobs <- j
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return
		case j := <-jobs:
			more := j.do(ctx)
			if !more {
				return
			}
		}
	}
}

// A job is a request that a supervisor has received. If it could not make the files, only err is set.
type job struct {
	request
	channel       *channel
	input, output *os.File
	err           error
}

// receive returns false at the end of the requests.
func receive(c *channel) (j job, ok bool) {
	j.channel = c
	if err := c.decoder.Decode(&j.request); err != nil {
		return j, false
	}
	body := &io.LimitedReader{R: c.in, N: j.InputSize}
	j.err = j.makeFiles(body)
	_, _ = io.Copy(io.Discard, body)
	return j, body.N == 0
}

// makeFiles gives the run files of its own.
// The input is a regular file, so programs can size, seek and map it.
func (j *job) makeFiles(input io.Reader) (err error) {
	if j.input, err = scratchFile(); err != nil {
		return err
	}
	if j.output, err = scratchFile(); err != nil {
		return err
	}
	if _, err := io.Copy(j.input, input); err != nil {
		return err
	}
	seal(j.input)
	_, err = j.input.Seek(0, io.SeekStart)
	return err
}

// do runs the program and sends the reply. It reports whether the supervisor can take another job.
func (j *job) do(ctx context.Context) (more bool) {
	defer j.input.Close()
	defer j.output.Close()
	var answer reply
	if j.err == nil {
		answer = j.execute(ctx)
	} else {
		answer = notStarted(j.err)
	}
	if ctx.Err() != nil {
		return false
	}
	err := send(j.channel, answer, io.NewSectionReader(j.output, 0, answer.OutputSize), answer.OutputSize)
	return err == nil && !answer.Last
}

// reportSleep ignores a failure, which the final reply meets again.
func (j *job) reportSleep(asleep bool) {
	_ = send(j.channel, reply{Interim: true, Asleep: asleep}, nil, 0)
}
