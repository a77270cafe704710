package client

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"os"
	"strings"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
)

// SolveFile reads a judge file of any size from r, in bounded memory, and writes a line to w for each
// case as soon as it is known: its answer, or "error" if the limits refuse it. It returns the first
// fault of each of the first 100 such cases. A format or limits of 0 mean the default.
//
// A fault that ends the file is an error with the status InvalidArgument, as in the RPC of this name.
// With any error, the earlier answers have been written. An error of r or w is returned as it is.
//
// Other goroutines read r and write w, at the same time. If a Read is still blocked when the call ends, it is
// left to return by itself. An http.ResponseWriter is made full duplex, because net/http would otherwise
// discard the rest of the request at the first answer. If w only wraps one, call its EnableFullDuplex first.
func (c *Client) SolveFile(
	ctx context.Context, w io.Writer, r io.Reader, format candyv1.Format, limits candyv1.Limits,
) ([]*candyv1.Fault, error) {
	j, err := c.judge(format, limits)
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.untilClosed(ctx)
	defer cancel(nil)
	if response, ok := w.(http.ResponseWriter); ok {
		_ = http.NewResponseController(response).EnableFullDuplex() // One that cannot has no need to.
	}
	answers, err := j.SolveTo(ctx, w, inputOf(r))
	faults := service.FaultMessages(answers.Faults)
	switch {
	case err != nil:
		return faults, cmp.Or(context.Cause(ctx), err)
	case answers.Fatal != nil:
		return faults, service.Malformed(answers.Fatal)
	}
	return faults, nil
}

// CheckFile judges a contestant's output for one test, as JudgeService's Check does. Both may have any
// size, and are read as SolveFile reads. A fault in the input is the verdict VERDICT_INVALID_INPUT.
// The output is read to its end, so bound that of a program that may never stop, as with io.LimitReader.
func (c *Client) CheckFile(
	ctx context.Context, input, output io.Reader, format candyv1.Format, limits candyv1.Limits,
) (*candyv1.Judgement, error) {
	j, err := c.judge(format, limits)
	if err != nil {
		return nil, err
	}
	ctx, cancel := c.untilClosed(ctx)
	defer cancel(nil)
	printed := engine.NewLiveReader(ctx, func() (io.ReadCloser, error) { return io.NopCloser(output), nil })
	defer printed.Close()
	judgement, err := j.CheckOne(ctx, inputOf(input), printed)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return service.JudgementMessage("", judgement), nil
}

// judge reads files in this process, and sends only their cases. So a file's
// cases are spread over the replicas, and one that fails costs only its requests.
func (c *Client) judge(format candyv1.Format, limits candyv1.Limits) (judge.Judge, error) {
	dialect, err := wire.DialectOf(format, limits)
	return judge.Judge{Dialect: dialect, Solver: c.solver(dialect.Limits)}, service.Invalid(err)
}

func inputOf(r io.Reader) engine.Input {
	input := engine.Input{Name: "the input"}
	switch r.(type) {
	case *os.File, *bytes.Reader, *strings.Reader: // Another type may embed one, and have a Read of its own.
		file := r.(engine.PlainFile)
		input.Size = sizeOfRest(file)
		input.Open = func() (io.ReadCloser, error) { return engine.NopCloser(file), nil }
	}
	if input.Size == 0 {
		input.Live = true
		input.Open = func() (io.ReadCloser, error) { return io.NopCloser(r), nil }
	}
	return input
}

// sizeOfRest returns 0 for a file that cannot seek, such as a pipe.
func sizeOfRest(file io.Seeker) int64 {
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0
	}
	end, endErr := file.Seek(0, io.SeekEnd)
	if _, err := file.Seek(start, io.SeekStart); err != nil || endErr != nil {
		return 0
	}
	return max(0, end-start)
}
