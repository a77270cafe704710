package engine

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"sync"
	"time"
)

const (
	// maxAhead is how far a LiveReader reads ahead, in bytes. That is enough for any block.
	maxAhead = 1 << 20
	// closeTime is how long Close waits for a read that may never return.
	closeTime = 100 * time.Millisecond
)

// A LiveReader reads ahead in a goroutine of its own. So a source that gives little
// at a time can still fill a block, and one that blocks can be left when a context ends.
type LiveReader struct {
	cancel context.CancelFunc
	ended  chan struct{}

	mu      sync.Mutex
	changed sync.Cond
	ready   bytes.Buffer
	err     error // what follows the bytes that are ready
}

// NewLiveReader opens a source, which may block too, and starts to read it. The caller must Close the reader.
func NewLiveReader(ctx context.Context, open func() (io.ReadCloser, error)) *LiveReader {
	r := &LiveReader{ended: make(chan struct{})}
	r.changed.L = &r.mu
	ctx, r.cancel = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { r.end(context.Cause(ctx)) })
	go func() {
		defer close(r.ended)
		r.end(r.readAll(ctx, open))
	}()
	return r
}

func (r *LiveReader) readAll(ctx context.Context, open func() (io.ReadCloser, error)) error {
	source, err := open()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = source.Close() }) // That ends most reads that wait.
	piece := make([]byte, 128<<10)
	for err == nil {
		var n int
		n, err = source.Read(piece)
		err = cmp.Or(r.add(piece[:n]), err)
	}
	return err
}

// add waits until there is room for a further piece. It fails if the context has ended.
func (r *LiveReader) add(piece []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ready.Write(piece)
	r.changed.Broadcast()
	for r.ready.Len() >= maxAhead && r.err == nil {
		r.changed.Wait()
	}
	return r.err
}

func (r *LiveReader) end(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = cmp.Or(r.err, err)
	r.changed.Broadcast()
}

func (r *LiveReader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.ready.Len() == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.changed.Wait()
	}
	r.changed.Broadcast()
	return r.ready.Read(p)
}

// isReady reports whether Read would return at once.
func (r *LiveReader) isReady() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ready.Len() > 0 || r.err != nil
}

// Close stops the reading. If a read of the source stays blocked, its goroutine ends when that returns.
func (r *LiveReader) Close() error {
	r.cancel()
	select {
	case <-r.ended:
	case <-time.After(closeTime):
	}
	return nil
}
