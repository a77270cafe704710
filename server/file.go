package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/judge"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
)

// partBytes is how much of a file gets one response. A caller that does not read leaves two waiting.
const partBytes = 512 << 10

func (b bulkService) SolveFile(stream candyv1.BulkService_SolveFileServer) error {
	call := &fileCall{s: b.s, stream: stream}
	for {
		message, err := b.s.receiveRequest(stream)
		if errors.Is(err, io.EOF) {
			return call.finish()
		}
		if err != nil {
			return err
		}
		if err := call.take(message); err != nil {
			return err
		}
	}
}

// A fileCall is a call of SolveFile.
type fileCall struct {
	s      *Server
	stream candyv1.BulkService_SolveFileServer

	// The first request sets these.
	format  candyv1.Format
	limits  candyv1.Limits
	dialect judgefile.Dialect
	file    *judge.File
}

func (c *fileCall) take(message wire.Message) error {
	buffer := message.Join()
	defer buffer.Free()
	request, err := wire.DecodeFileRequest(buffer.ReadOnlyData())
	if err == nil {
		err = c.setDialect(request.GetFormat(), request.GetLimits())
	}
	if err != nil {
		return service.Invalid(err)
	}
	for part := range slices.Chunk(request.GetData(), partBytes) {
		if err := c.answer(part, false); err != nil {
			return err
		}
	}
	return nil
}

func (c *fileCall) setDialect(format candyv1.Format, limits candyv1.Limits) error {
	dialect, err := wire.DialectOf(cmp.Or(format, c.format), cmp.Or(limits, c.limits))
	switch {
	case err != nil:
		return err
	case c.file == nil:
		c.format = format
		c.limits = limits
		c.dialect = dialect
		c.file = c.s.service.NewFile(dialect)
	case dialect.Format != c.dialect.Format || dialect.Limits != c.dialect.Limits:
		return errors.New("the first request's format and limits hold for the call, and a later one has set others")
	}
	return nil
}

func (c *fileCall) finish() error {
	if c.file == nil {
		return service.Invalid(errors.New("no request was sent, so the file holds no case"))
	}
	return c.answer(nil, true)
}

func (c *fileCall) answer(part []byte, isLast bool) error {
	answers, err := c.s.solvePart(c.stream.Context(), c.file, part, isLast)
	if err != nil {
		return err
	}
	fatal := answers.Fatal
	if answers.Cases > 0 {
		err = c.send(answers)
	}
	if err == nil && fatal != nil {
		return service.Malformed(fatal)
	}
	return err
}

// send encodes the answers first, so that only one copy of them waits for the caller.
func (c *fileCall) send(answers judge.Answers) error {
	faults := service.FaultMessages(answers.Faults)
	response := &candyv1.SolveFileResponse{Output: string(answers.Output), Faults: faults}
	encoded, err := encode(c.stream.Context(), response)
	if err != nil {
		return err
	}
	return c.stream.SendMsg(encoded)
}

// solvePart waits for a turn, and solves the next part of a file.
func (s *Server) solvePart(
	ctx context.Context, file *judge.File, part []byte, isLast bool,
) (judge.Answers, error) {
	endTurn, err := s.takeTurn(ctx, route{}, len(part))
	if err != nil {
		return judge.Answers{}, err
	}
	defer endTurn()
	return s.service.SolvePart(ctx, file, part, isLast)
}
