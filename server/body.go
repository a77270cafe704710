package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/admission"
)

var errSlowBody = status.Error(codes.DeadlineExceeded, "the request's body was too slow to come")

// receive reads the body, and gets the call a seat. Only the start of a body shows whether it is
// small, since its length may be unstated or compressed. A large one then waits in another line.
func (x *exchange) receive(ctx context.Context, room *admission.Room) ([]byte, error) {
	if x.request.ContentLength > wire.MaxMessage {
		return nil, errLargeRequest
	}
	u := &upload{x: x, ctx: ctx}
	if err := u.readStart(); err != nil {
		return nil, err
	}
	if !u.complete {
		room = x.rooms.LargeBodies
	}
	var err error
	x.call, err = room.Open(ctx, x.caller)
	if err != nil {
		return nil, statusOf(err)
	}
	if !u.complete {
		x.call.Stall(u.resume())
		u.body.Grow(int(max(0, x.request.ContentLength-smallBytes)) + bytes.MinRead)
		err = u.readUpTo(wire.MaxMessage)
	}
	if err == nil && !u.complete {
		err = errLargeRequest
	}
	x.hasBody = u.complete
	return u.body.Bytes(), err
}

// An upload is a body that is arriving.
type upload struct {
	x        *exchange
	ctx      context.Context //nolint:containedctx // An io.Reader can get it in no other way.
	deadline time.Time

	// The exchange's lock guards these.
	reading, evicted bool

	content  io.Reader // after decompression
	body     bytes.Buffer
	complete bool
}

func (u *upload) readStart() error {
	seat, err := u.x.rooms.Starts.Enter(u.ctx, u.x.caller)
	if err != nil {
		return statusOf(err)
	}
	defer seat.Leave()
	seat.Stall(u.resume())
	u.deadline = time.Now().Add(transferTimeout)
	if deadline, ok := u.ctx.Deadline(); ok && deadline.Before(u.deadline) {
		u.deadline = deadline
	}
	// Compressed data can be endless and yield nothing, so it has a limit of its own.
	u.content = http.MaxBytesReader(nil, io.NopCloser(u), wire.MaxMessage)
	switch encoding := u.x.request.Header.Get("Content-Encoding"); strings.ToLower(encoding) {
	case "", "identity":
	case "gzip":
		u.content, err = gzip.NewReader(u.content)
		if err != nil {
			return u.explain(err)
		}
	default:
		return invalid(fmt.Errorf("unknown Content-Encoding %s; use gzip, or none", escape.Quote(encoding)))
	}
	return u.readUpTo(smallBytes)
}

// readUpTo reads until the body is complete, or has more than size bytes.
func (u *upload) readUpTo(size int) error {
	_, err := u.body.ReadFrom(io.LimitReader(u.content, int64(size+1-u.body.Len())))
	if err != nil {
		return u.explain(err)
	}
	if u.pause() {
		return errSlowRequest
	}
	u.complete = u.body.Len() <= size
	return nil
}

// Read reads the request's own body, within the time-outs.
func (u *upload) Read(p []byte) (int, error) {
	u.x.setDeadlines(func(c *http.ResponseController) {
		if !u.evicted {
			_ = c.SetReadDeadline(time.Now().Add(min(silenceTimeout, time.Until(u.deadline))))
		}
	})
	return u.x.request.Body.Read(p)
}

// resume returns a function that ends the reading, unless that has paused. Once
// the body is complete, net/http would take a deadline that passes for a lost connection.
func (u *upload) resume() (evict func()) {
	u.x.setDeadlines(func(*http.ResponseController) { u.reading = true })
	return func() {
		u.x.setDeadlines(func(c *http.ResponseController) {
			if u.reading {
				u.evicted = true
				_ = c.SetReadDeadline(time.Now())
			}
		})
	}
}

func (u *upload) pause() (evicted bool) {
	u.x.setDeadlines(func(c *http.ResponseController) {
		u.reading = false
		evicted = u.evicted
		_ = c.SetReadDeadline(time.Time{})
	})
	return evicted
}

func (u *upload) explain(err error) error {
	evicted := u.pause()
	_, isLarge := errors.AsType[*http.MaxBytesError](err)
	failure, isNetwork := errors.AsType[net.Error](err)
	switch {
	case isLarge:
		return errLargeRequest
	case evicted:
		return errSlowRequest
	case isNetwork && failure.Timeout():
		return errSlowBody
	case u.ctx.Err() != nil:
		return statusOf(u.ctx.Err())
	}
	return invalid(fmt.Errorf("the request's body cannot be read: %w", err))
}
