// Package limit keeps a server under its memory, and lets calls take turns at the processor.
//
// A caller that only waits costs little, so nothing is reserved for it. The server tells this package
// of each [Conn] and [Call], and of the bytes that it reads or makes. The package then does three things:
//
//   - It lets a few calls work at a time, and the others wait in a [Queue].
//   - It measures the memory that is in use (memory.go). While that is short, it pauses
//     large reads (gate.go), and sheds load (shed.go).
//   - It caps the number of connections and of streams.
//
// One clock for each connection tells who has stalled and who is idle. The package knows no transport.
package limit

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// The defaults of the caps.
const (
	DefaultStreams     = 10_000
	DefaultConnections = 10_000
)

const (
	kib = 1 << 10
	mib = 1 << 20

	// SmallBytes is the size up to which a request is small, and passes the large ones.
	SmallBytes = 32 * kib
	// MinMemory is the least memory in which the largest request can be answered.
	MinMemory = 128 * mib
)

// DefaultMemory returns what a server with this many workers may use, unless it is told otherwise.
func DefaultMemory(workers int) int64 { return 1024*mib + 64*mib*int64(max(0, workers-4)) }

// Config sizes a server's limits. A cap that is 0 gets its default.
type Config struct {
	Workers                    int
	MaxStreams, MaxConnections int
	MaxMemory                  int64
	// OnRefusal is called for each call that is told to come back, and each connection that is closed for room.
	OnRefusal func(FullError)
}

// Limits holds the limits of one server. The caller must Close it.
type Limits struct {
	Config
	// Solving is for batches and texts, and Judging for the judge's other calls. They are
	// apart because a call to the judge keeps its turn while it waits for a diagnosis.
	Solving, Judging *Queue
	Streams          *Limiter
	// Depth is how many requests of one stream may be worked on or wait to be sent.
	Depth int
	// Heap may be replaced before the first connection.
	Heap Heap

	memory  memory
	started atomic.Int64 // connections and calls

	mu      sync.Mutex
	conns   map[*Conn]struct{}
	sweeper *time.Timer // nil while there is no connection
}

// New returns the limits of a server.
func New(cfg Config) *Limits {
	cfg.MaxStreams = cmp.Or(cfg.MaxStreams, DefaultStreams)
	cfg.MaxConnections = min(cmp.Or(cfg.MaxConnections, DefaultConnections), connectionsAllowed())
	cfg.MaxMemory = max(cmp.Or(cfg.MaxMemory, DefaultMemory(cfg.Workers)), MinMemory)

	// Work takes several times the memory of its request.
	workBytes := min(int64(cfg.Workers)*4*mib, cfg.MaxMemory/32)
	depth := max(8, 2*cfg.Workers)
	return &Limits{
		Config:  cfg,
		Solving: newQueue(Memory, workBytes, depth),
		Judging: newQueue(Judge, workBytes, depth),
		Streams: newLimiter(int64(cfg.MaxStreams), cfg.MaxStreams),
		Depth:   depth,
		Heap:    goHeap(),
		memory:  memory{watermarks: watermarksFor(cfg.MaxMemory, workBytes)},
		conns:   map[*Conn]struct{}{},
	}
}

// Close ends the connections that are left, and waits for the package's goroutine.
func (l *Limits) Close() {
	for _, conn := range l.connections() {
		conn.Close()
	}
	l.take(measureBytes) // This waits for any measuring that could still start the goroutine.
	l.memory.reclaiming.Wait()
}

// A Cap is a reason to refuse a caller. Its value is its label in the metrics.
type Cap string

// The caps. Judge means that memory ran short while the call waited for its turn at the judge.
const (
	Memory      Cap = "memory"
	Connections Cap = "connections"
	Streams     Cap = "streams"
	Judge       Cap = "judge"
)

// A FullError says that a caller was refused, and should come back.
type FullError struct {
	Cap    Cap
	Reason string
}

func (e FullError) Error() string { return e.Reason + "; try again" }

// refuse reports a refusal, and returns its error.
func (l *Limits) refuse(reached Cap) FullError {
	err := FullError{Cap: reached}
	switch reached {
	case Memory:
		err.Reason = fmt.Sprintf("the server is near its cap of %d MB (max-memory)", l.MaxMemory/mib)
	case Judge:
		err.Reason = fmt.Sprintf("more calls wait for the judge than fit in %d MB (max-memory)", l.MaxMemory/mib)
	case Connections:
		err.Reason = fmt.Sprintf("the server is at its cap of %d connections (max-connections)", l.MaxConnections)
	case Streams:
		err.Reason = fmt.Sprintf("the server is at its cap of %d batch streams (max-streams)", l.MaxStreams)
	}
	l.OnRefusal(err)
	return err
}
