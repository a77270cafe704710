package server

import (
	"bytes"
	"context"
	"io"
	"os"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/server/internal/limit"
)

const (
	// spoolMemory is how many bytes a spool keeps without a file.
	spoolMemory = 1 << 20
	// maxSpooled bounds the files of all the spools.
	maxSpooled = 2 << 30
)

var errSpoolsFull = limit.FullError{
	Cap:    limit.Memory,
	Reason: "the answers to uploads are at their cap of 2 GiB",
}

// A spool keeps the answers to an upload, for one reading. The caller must Close it.
type spool struct {
	s        *Server
	start    []byte
	file     *os.File // has the rest
	unlinked bool
	size     int64
}

func (s *spool) add(ctx context.Context, answers []byte) error {
	limit.From(ctx).Made(len(answers))
	s.size += int64(len(answers))
	if s.size <= spoolMemory {
		s.start = append(s.start, answers...)
		return nil
	}
	if s.s.spooled.Add(int64(len(answers))) > maxSpooled {
		s.s.reportRefusal(errSpoolsFull)
		return statusOf(errSpoolsFull)
	}
	if err := s.addToFile(answers); err != nil {
		s.s.log.logger.Error("cannot keep answers in a temporary file; see TMPDIR", "error", err)
		return status.Error(codes.Internal, "the server has no room for the answers; call SolveFile")
	}
	return nil
}

func (s *spool) addToFile(answers []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "candyd-"); err != nil {
			return err
		}
		s.unlinked = os.Remove(s.file.Name()) == nil // Then not even a crash leaves it behind. Windows refuses.
	}
	_, err = s.file.Write(answers)
	return err
}

func (s *spool) reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.start)
	}
	return io.MultiReader(bytes.NewReader(s.start), io.NewSectionReader(s.file, 0, s.size))
}

func (s *spool) Close() {
	s.s.spooled.Add(int64(len(s.start)) - s.size)
	if s.file == nil {
		return
	}
	_ = s.file.Close()
	if !s.unlinked {
		_ = os.Remove(s.file.Name())
	}
}
