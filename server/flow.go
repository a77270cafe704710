package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/internal/wire"
)

// A flow bounds the memory of one batch stream. It follows each request until
// its response has left the process: gRPC queues a response for as long as the
// caller does not read, even after the handler has returned.
type flow struct {
	s     *Server
	conn  *conn
	evict context.CancelCauseFunc

	mu       sync.Mutex
	changed  sync.Cond
	requests int   // received, and not yet read by the caller as responses
	unread   int   // of those, the ones handed to gRPC
	held     int64 // this stream's share of Server.held
	moved    time.Time
	ended    bool
	watchdog *time.Timer
}

func (s *Server) newFlow(call context.Context, evict context.CancelCauseFunc) *flow {
	f := &flow{s: s, conn: connOf(call), evict: evict, moved: time.Now()}
	f.changed.L = &f.mu
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchdog = time.AfterFunc(s.patience, f.check)
	context.AfterFunc(call, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.end()
	})
	return f
}

// awaitRoom waits until the stream may take another request, and reports whether
// it is still open. It may always have one, so others cannot starve it.
func (f *flow) awaitRoom() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.ended && f.requests > 0 && (f.requests >= f.s.depth || f.s.held.Load() >= f.s.budget) {
		f.changed.Wait()
	}
	return !f.ended
}

// received reserves the most that a request or its response can take.
func (f *flow) received() { f.move(1, 0, wire.MaxMessage) }

// answered gives back all that a response of this size does not need.
func (f *flow) answered(size int) { f.move(0, 0, size-wire.MaxMessage) }

// send wraps a response so that Put is called once it is written or dropped.
func (f *flow) send(response []byte) *wire.Message {
	f.move(0, 1, 0)
	// gRPC returns no buffer of 1 KiB or less to its pool.
	response = slices.Grow(response, max(0, 1<<10+1-len(response)))
	return &wire.Message{Data: mem.BufferSlice{mem.NewBuffer(&response, receipt{flow: f})}}
}

type receipt struct {
	mem.NopBufferPool
	flow *flow
}

func (r receipt) Put(response *[]byte) { r.flow.move(-1, -1, -len(*response)) }

func (f *flow) move(requests, unread, bytes int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return
	}
	f.requests += requests
	f.unread += unread
	f.held += int64(bytes)
	f.s.held.Add(int64(bytes))
	f.moved = time.Now()
	f.changed.Broadcast()
}

// check takes the stream from a caller that has long been silent, if others need the room.
func (f *flow) check() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return
	}
	f.watchdog.Reset(f.s.patience / 16)
	if time.Since(f.moved) < f.s.patience {
		return
	}
	hoarding := f.held >= wire.MaxMessage/4 && f.s.held.Load() >= f.s.budget
	switch full := f.s.streams.full(); {
	case f.unread > 0 && (full || hoarding):
		// A status would only queue behind the responses.
		_ = f.conn.Close()
	case f.requests == 0 && full:
		f.evict(status.Error(codes.Unavailable, "the stream was idle while the server was full; open another"))
	}
}

// close waits for the caller to read what was sent, or to go.
func (f *flow) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.ended && f.unread > 0 {
		f.changed.Wait()
	}
	f.end()
}

func (f *flow) end() {
	f.ended = true
	f.s.held.Add(-f.held)
	f.held = 0
	f.watchdog.Stop()
	f.changed.Broadcast()
}
