package suite

import (
	"context"
	"time"
)

const (
	chunkSize   = 64 << 10 // what a pipe holds
	chunksAhead = 8
	// A writer that is merely between two writes is back within starvation.
	starvation = 2 * time.Millisecond
)

// A liveReader reads a pipe or a terminal ahead, so that it can tell when no
// more is ready, and can stop waiting when its context ends.
type liveReader struct {
	ctx     context.Context //nolint:containedctx // Read takes none.
	starved func() error
	filled  chan chunk
	current chunk
	due     <-chan time.Time
}

type chunk struct {
	data []byte
	err  error
}

func readAhead(ctx context.Context, file *File, starved func() error) *liveReader {
	r := &liveReader{ctx: ctx, starved: starved, filled: make(chan chunk, chunksAhead)}
	// Nobody waits for this goroutine: its open or read may never return.
	go func() {
		content, err := file.Open()
		if err != nil {
			r.filled <- chunk{err: err}
			return
		}
		defer content.Close()
		// Besides those in the channel, one buffer is being filled and one emptied.
		var buffers [chunksAhead + 2][]byte
		for i := 0; err == nil; i = (i + 1) % len(buffers) {
			if buffers[i] == nil {
				buffers[i] = make([]byte, chunkSize)
			}
			var n int
			n, err = content.Read(buffers[i])
			select {
			case r.filled <- chunk{buffers[i][:n], err}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return r
}

func (r *liveReader) Read(p []byte) (int, error) {
	for len(r.current.data) == 0 {
		if r.current.err != nil {
			return 0, r.current.err
		}
		r.current = r.await()
	}
	n := copy(p, r.current.data)
	r.current.data = r.current.data[n:]
	return n, nil
}

func (r *liveReader) await() chunk {
	if len(r.filled) > 0 {
		return <-r.filled
	}
	// The clock runs on over chunks, or a steady trickle would never be answered.
	if r.due == nil && r.starved != nil {
		r.due = time.After(starvation)
	}
	for {
		select {
		case c := <-r.filled:
			return c
		case <-r.due:
			r.due = nil
			if err := r.starved(); err != nil {
				return chunk{err: err}
			}
		case <-r.ctx.Done():
			return chunk{err: context.Cause(r.ctx)}
		}
	}
}
