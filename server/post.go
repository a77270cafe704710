package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

var httpStatuses = map[codes.Code]int{
	codes.InvalidArgument:   http.StatusBadRequest,
	codes.Unauthenticated:   http.StatusUnauthorized,
	codes.Canceled:          499, // as in Connect and nginx
	codes.ResourceExhausted: http.StatusRequestEntityTooLarge,
	codes.Unavailable:       http.StatusServiceUnavailable,
}

// queryWords rewords the hints in a fault, which name flags of the command line.
var queryWords = strings.NewReplacer("--limits ", "limits=", "--input-format ", "input-format=")

// Bounds on the answers that wait for the end of an upload.
const (
	spoolMemory = 1 << 20  // the rest wait in a file
	maxAnswers  = 64 << 20 // of one upload
	maxSpooled  = 2 << 30  // in the files of all uploads
)

var errSpoolsFull = limit.FullError{
	Cap:    limit.Memory,
	Reason: "the answers to uploads are at their cap of 2 GiB",
}

var errLargeAnswers = status.Error(codes.ResourceExhausted,
	"the answers would pass 64 MiB; call SolveFile, or use candy solve --server")

// postSolve is POST /solve. It counts as SolveText in the log and the metrics. It answers only at the end of
// the file: the status depends on all of that, and most callers do not read until they have sent everything.
func (s *Server) postSolve(w http.ResponseWriter, r *http.Request) {
	const method = candyv1.JudgeService_SolveText_FullMethodName
	x := httpCallOf(r.Context())
	s.uploads.Add(1)
	defer s.uploads.Add(-1)
	answers := &safefile.Spool{MaxInMemory: spoolMemory}
	defer answers.Close()
	defer func() { s.spooled.Add(-pastMemory(answers.Size())) }()
	var faults []*judgefile.Error
	err := s.guardUnary(r.Context(), method, func(ctx context.Context) error {
		dialect, err := dialectInQuery(r.URL.RawQuery)
		if err != nil {
			return service.Invalid(err)
		}
		file, err := openUpload(x)
		if err != nil {
			return service.Invalid(err)
		}
		if x.err != nil {
			return x.err
		}
		if faults, err = s.solveUpload(ctx, dialect, file, answers); len(faults) > 0 {
			return service.Invalid(faults[0])
		}
		return cmp.Or(x.err, err)
	})
	x.fail(err)
	if err == nil {
		writeText(w, http.StatusOK, answers.Section(0, answers.Size()), answers.Size())
		return
	}
	text := status.Convert(err).Message() + "\n"
	if len(faults) > 0 {
		text = faultLines(faults)
	}
	code := cmp.Or(httpStatuses[status.Code(err)], http.StatusInternalServerError)
	writeText(w, code, strings.NewReader(text), int64(len(text)))
}

// solveUpload writes a file's answers to the spool, or else returns its faults.
// Each part is solved while the next one arrives.
func (s *Server) solveUpload(
	ctx context.Context, dialect judgefile.Dialect, u *upload, output *safefile.Spool,
) (faults []*judgefile.Error, _ error) {
	file := s.service.NewFile(dialect)
	var fatal *judgefile.Error
	outputBytes := 0
	solve := func(part *[]byte, isLast bool) (err error) {
		defer s.recoverTo(&err)
		defer wire.Buffers.Put(part)
		answers, err := s.solvePart(ctx, file, *part, isLast)
		faults = append(faults, answers.Faults...)
		fatal = answers.Fatal
		outputBytes += len(answers.Output)
		switch {
		case fatal != nil:
			return service.Invalid(fatal)
		case outputBytes > maxAnswers:
			return errLargeAnswers
		case err != nil || len(faults) > 0:
			return err
		}
		return s.keepAnswers(ctx, output, answers.Output)
	}
	part, isLast, err := u.next()
	err = service.Invalid(err)
	for err == nil && !isLast {
		var solving errgroup.Group
		previous := part
		solving.Go(func() error { return solve(previous, false) })
		part, isLast, err = u.next()
		err = cmp.Or(solving.Wait(), service.Invalid(err))
	}
	if err == nil {
		err = solve(part, true)
	}
	switch {
	case fatal != nil:
		fatal.Text = u.explain(fatal.Text)
		return append(faults, fatal), err
	case err != nil && !errors.Is(err, errLargeAnswers):
		return nil, err // The faults so far would look like all that the file has.
	}
	return faults, err
}

func pastMemory(size int64) int64 { return max(0, size-spoolMemory) }

func (s *Server) keepAnswers(ctx context.Context, spool *safefile.Spool, answers []byte) error {
	limit.From(ctx).Allocated(len(answers))
	before := pastMemory(spool.Size())
	_, err := spool.Write(answers)
	added := pastMemory(spool.Size()) - before
	if s.spooled.Add(added) > maxSpooled && added > 0 {
		s.reportRefusal(errSpoolsFull)
		return statusOf(errSpoolsFull)
	}
	if err != nil {
		s.log.logger.Error("cannot keep answers in a temporary file; see TMPDIR", "error", err)
		return status.Error(codes.Internal, "the server has no room for the answers; call SolveFile")
	}
	return nil
}

func faultLines(faults []*judgefile.Error) string {
	var lines strings.Builder
	for _, fault := range faults {
		lines.WriteString(queryWords.Replace(fault.Error()) + "\n")
	}
	return lines.String()
}

// writeText gives the size, so that a caller can tell a response that was cut short.
func writeText(w http.ResponseWriter, code int, text io.Reader, size int64) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(code)
	_, _ = io.Copy(w, text)
}
