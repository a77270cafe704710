package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc/mem"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
)

// An upload is the file in a request to POST /solve.
type upload struct {
	x       *httpCall
	content io.Reader
	part    mem.BufferSlice

	// explain uses these fields to recognise common mistakes in sending a file, such as curl -d.
	start      []byte
	mayBeCurlD bool // no line end has come, and the content type is the one that curl gives
}

func openUpload(x *httpCall) (*upload, error) {
	u := &upload{x: x, content: x}
	header := x.request.Header
	switch encoding := header.Get("Content-Encoding"); strings.ToLower(encoding) {
	case "", "identity":
		u.mayBeCurlD = header.Get("Content-Type") == "application/x-www-form-urlencoded"
	case "gzip":
		u.content = &gzipUpload{x: x, packed: io.LimitedReader{R: &readAhead{x: x, part: new(mem.Reader)}}}
	default:
		return nil, fmt.Errorf("unknown Content-Encoding %s; use gzip, or none", escape.Quote(encoding))
	}
	return u, nil
}

// readPart reads some of an upload. A part is as large as the memory allows,
// because net/http sees that a connection has dropped only when the whole body has been read.
func (s *Server) readPart(r io.Reader) (part mem.BufferSlice, isLast bool, err error) {
	share := s.limits.MaxMemory / 16 / s.uploads.Load()
	size := min(max(share, 128<<10), wire.MaxMessage)
	part, err = mem.ReadAll(io.LimitReader(r, size), wire.Buffers)
	return part, int64(part.Len()) < size, err
}

// next returns the pieces of a part, which are valid until the next call, or free.
func (u *upload) next() (pieces [][]byte, isLast bool, err error) {
	u.free()
	u.part, isLast, err = u.x.s.readPart(u.content)
	if err != nil {
		return nil, false, fmt.Errorf("the request's body cannot be read: %w", err)
	}
	for _, buffer := range u.part {
		piece := buffer.ReadOnlyData()
		pieces = append(pieces, piece)
		if u.start == nil {
			u.start = slices.Clone(piece[:min(len(piece), 1<<10)])
		}
		u.mayBeCurlD = u.mayBeCurlD && !bytes.ContainsAny(piece, "\r\n")
	}
	return pieces, isLast, nil
}

func (u *upload) free() {
	u.part.Free()
	u.part = nil
}

// explain returns the text for a fault that ended the file. The way in which that was sent may be the cause.
func (u *upload) explain(fault string) string {
	switch {
	case bytes.HasPrefix(u.start, []byte("\x1f\x8b")):
		return `the body is compressed; add "Content-Encoding: gzip"`
	case bytes.HasPrefix(u.start, []byte(`{"`)):
		return "the body is JSON; send the file itself, or call " + candyv1.JudgeService_SolveText_FullMethodName
	case bytes.HasPrefix(u.start, []byte("--")) && bytes.Contains(u.start, []byte("form-data")):
		return "the body is a form; send the file itself, as with curl's --data-binary"
	case u.mayBeCurlD && len(u.start) > 0:
		return fault + "; the body has no line ends: if curl's -d dropped them, use --data-binary"
	}
	return fault
}

// A readAhead reads a body a part at a time.
type readAhead struct {
	x    *httpCall
	part *mem.Reader
}

func (r *readAhead) Read(p []byte) (int, error) {
	if r.part.Remaining() == 0 {
		part, _, err := r.x.s.readPart(r.x)
		defer part.Free()
		if err != nil {
			return 0, err
		}
		r.part.Reset(part)
	}
	return r.part.Read(p)
}

// A gzipUpload unpacks a body, which could be endless and yield nothing.
type gzipUpload struct {
	x        *httpCall
	packed   io.LimitedReader
	unpacked *gzip.Reader
}

func (g *gzipUpload) Read(p []byte) (n int, err error) {
	g.packed.N = wire.MaxMessage
	if g.unpacked == nil {
		g.unpacked, err = gzip.NewReader(&g.packed)
	}
	if err == nil {
		n, err = g.unpacked.Read(p)
	}
	if g.packed.N == 0 {
		return 0, errors.New("4 MiB of gzip have yielded nothing")
	}
	// What is unpacked takes memory, as if the connection had brought it.
	g.x.call.Allocated(n)
	if g.x.call.AfterRead(g.x.ctx, n) != nil {
		g.x.fail(statusOf(context.Cause(g.x.ctx)))
		return 0, g.x.err
	}
	return n, err
}

// dialectInQuery refuses whatever it does not know, so that a slip cannot give another format's answers.
func dialectInQuery(rawQuery string) (judgefile.Dialect, error) {
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return judgefile.Dialect{}, fmt.Errorf("the query cannot be read: %w", err)
	}
	choices := map[string][]string{"input-format": judgefile.FormatNames(), "limits": judgefile.LimitsNames}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch values := query[name]; {
		case choices[name] == nil:
			err = fmt.Errorf("unknown parameter %s; use input-format or limits", escape.Quote(name))
		case len(values) > 1:
			err = fmt.Errorf("%s is given more than once", name)
		case !slices.Contains(choices[name], values[0]):
			known := strings.Join(choices[name], ", ")
			err = fmt.Errorf("unknown %s %s; use one of %s", name, escape.Quote(values[0]), known)
		}
		if err != nil {
			return judgefile.Dialect{}, err
		}
	}
	format := judgefile.Formats[0]
	if query.Has("input-format") {
		format = judgefile.Lookup(query.Get("input-format"))
	}
	return format.DialectNamed(query.Get("limits")), nil
}
