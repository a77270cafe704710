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

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
)

// An upload is the file in a request to POST /solve.
type upload struct {
	parts

	// explain uses these fields to recognise common mistakes in sending a file, such as curl -d.
	start      []byte
	mayBeCurlD bool // no line end has come, and the content type is the one that curl gives
}

func openUpload(x *httpCall) (*upload, error) {
	u := &upload{parts: parts{x: x, r: x}}
	header := x.request.Header
	switch encoding := header.Get("Content-Encoding"); strings.ToLower(encoding) {
	case "", "identity":
		u.mayBeCurlD = header.Get("Content-Type") == "application/x-www-form-urlencoded"
	case "gzip":
		u.r = &gzipUpload{x: x, packed: io.LimitedReader{R: &readAhead{parts: parts{x: x, r: x}}}}
	default:
		return nil, fmt.Errorf("unknown Content-Encoding %s; use gzip, or none", escape.Quote(encoding))
	}
	return u, nil
}

// maxPart lets the part that is solved and the part that arrives hold as much as a message does.
const maxPart = wire.MaxMessage / 2

// parts cuts a body into parts. A part is large if the memory allows, because
// net/http sees that a connection has dropped only when the whole body has been read.
type parts struct {
	x    *httpCall
	r    io.Reader
	size int // of the latest part
}

// read returns a part from wire.Buffers. Its memory starts at the size of the part before,
// and doubles as it fills, so that a caller that has sent little holds little.
func (p *parts) read() (part *[]byte, isLast bool, err error) {
	share := p.x.s.limits.MaxMemory / 32 / p.x.s.uploads.Load()
	most := int(min(max(share, 64<<10), maxPart))
	part = wire.Buffers.Get(min(max(p.size, 4<<10), most))
	for p.size = 0; p.size < most && err == nil; {
		if p.size == len(*part) {
			larger := wire.Buffers.Get(min(2*p.size, most))
			copy(*larger, *part)
			wire.Buffers.Put(part)
			part = larger
		}
		var n int
		n, err = p.r.Read((*part)[p.size:])
		p.size += n
	}
	*part = (*part)[:p.size]
	if err == io.EOF { // An error that only wraps io.EOF is a failure.
		return part, true, nil
	}
	return part, false, err
}

// next is read, for the file itself.
func (u *upload) next() (part *[]byte, isLast bool, err error) {
	part, isLast, err = u.read()
	if err != nil {
		return nil, false, fmt.Errorf("the request's body cannot be read: %w", err)
	}
	if u.start == nil {
		u.start = slices.Clone((*part)[:min(len(*part), 1<<10)])
	}
	u.mayBeCurlD = u.mayBeCurlD && !bytes.ContainsAny(*part, "\r\n")
	return part, isLast, nil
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
	parts
	part   *[]byte
	rest   bytes.Reader // of the part
	isLast bool
}

func (r *readAhead) Read(p []byte) (n int, err error) {
	if r.rest.Len() == 0 && !r.isLast {
		if r.part != nil {
			wire.Buffers.Put(r.part)
		}
		if r.part, r.isLast, err = r.read(); err != nil {
			return 0, err
		}
		r.rest.Reset(*r.part)
	}
	return r.rest.Read(p)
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
