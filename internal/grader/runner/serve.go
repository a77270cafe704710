package runner

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
)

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
