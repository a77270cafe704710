package limit

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// measureBytes is how much the server may read or make before it measures its memory again.
	measureBytes = 2 * mib
	// smallRead is the most bytes of a read that goes on while memory is short. A small call needs no more.
	smallRead = 4 * kib
	// In a long shortage, a few large reads go on after each collection, so that the oldest callers finish.
	trickleAfter = 8 // rounds
	trickleReads = 16
	// These are about what an idle connection and a waiting call take.
	connBytes = 64 * kib
	callBytes = 32 * kib
	// programBytes is what the process takes outside of Go's heap.
	programBytes = 24 * mib

	// An embedder's own heap may be of any size. So an embedded server sheds load
	// only if it has more than this many large calls, or this many connections and calls.
	embeddedStreams = 64
	embeddedCallers = 10_000
)

// watermarks are the levels of memory in use at which the server acts.
type watermarks struct {
	low     int64 // shedding ends here
	high    int64 // large reads pause here, and shedding begins
	ceiling int64 // small reads pause here too
}

func watermarksFor(maxMemory, workBytes int64) watermarks {
	heap := maxMemory - programBytes
	// The work that has begun goes on after the gates have closed.
	high := heap - heap/8 - 8*workBytes
	return watermarks{low: high - heap/8, high: high, ceiling: high + 4*workBytes}
}

type memory struct {
	watermarks
	unmeasured     atomic.Int64 // bytes that were taken since the last measuring
	small, large   gate
	refusesStreams atomic.Bool

	mu         sync.Mutex
	isShort    bool
	reclaiming sync.WaitGroup
	// In an embedder, estimate is the server's part of the heap.
	estimate  int64
	estimated time.Time
}

// take counts some bytes that have been read or made.
func (l *Limits) take(bytes int) {
	m := &l.memory
	if m.unmeasured.Add(int64(bytes)) < measureBytes {
		return
	}
	// Other goroutines wait here while one measures the heap. Otherwise they could
	// fill the memory before the measuring goroutine got any CPU time.
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unmeasured.Load() >= measureBytes {
		l.measure()
		m.unmeasured.Store(0)
	}
}

// takeSmall waits only if memory is nearly gone. The lowest rank goes first.
func (l *Limits) takeSmall(ctx context.Context, interrupt <-chan struct{}, bytes int, rank int64) error {
	return l.memory.small.pass(ctx, interrupt, rank, func() { l.take(bytes) })
}

// takeLarge waits while memory is short. The lowest rank goes first.
func (l *Limits) takeLarge(ctx context.Context, interrupt <-chan struct{}, bytes int, rank int64) error {
	return l.memory.large.pass(ctx, interrupt, rank, func() { l.take(bytes) })
}

// InUse returns the bytes that are held against MaxMemory. Some may be garbage.
func (l *Limits) InUse() int64 {
	l.memory.mu.Lock()
	defer l.memory.mu.Unlock()
	return l.inUse()
}

func (l *Limits) inUse() int64 {
	m := &l.memory
	size := l.Heap.Size()
	if !l.Heap.IsShared || size <= m.low {
		return size
	}
	if time.Since(m.estimated) >= settleTime { // A snapshot of thousands of connections takes a millisecond.
		conns, large := l.snapshot()
		callers := 0
		for _, conn := range conns {
			callers += 1 + conn.calls
		}
		ofLargeCalls := min(m.low*int64(len(large))/embeddedStreams, m.ceiling) // They pause no small call.
		m.estimate = max(ofLargeCalls, m.low*int64(callers)/embeddedCallers)
		m.estimated = time.Now()
	}
	return min(size, m.estimate)
}

// measure closes the gates if memory is short, and starts the goroutine that will open them.
// The caller must hold the memory's lock.
func (l *Limits) measure() {
	m := &l.memory
	if l.Connections() == 0 {
		return // There is nothing to shed.
	}
	inUse := l.inUse()
	if inUse > m.ceiling {
		m.small.close()
	}
	if inUse > m.high && !m.isShort {
		m.isShort = true
		m.large.close()
		m.reclaiming.Go(l.reclaim)
	}
}

// reclaim collects garbage and sheds load, until memory is no longer short.
func (l *Limits) reclaim() {
	hasShed := true
	for round := 0; ; round++ {
		target := l.memory.low
		if !hasShed {
			target = l.memory.high // A wider margin is not worth an old call, or an active connection.
		}
		for range 2 { // It takes a second collection to empty a sync.Pool.
			if isEnough := l.collect(target); isEnough {
				return
			}
		}
		if round >= trickleAfter && !l.memory.small.isClosed.Load() {
			l.memory.large.wake(trickleReads)
		}
		if hasShed {
			hasShed = l.shed(round)
		} else {
			l.shedSpared()
			hasShed = true
		}
		time.Sleep(settleTime)
	}
}

// collect frees the garbage, and opens the gates as far as the memory then allows.
func (l *Limits) collect(target int64) (isEnough bool) {
	// In an embedder, a heap above MaxMemory is mostly the host program's.
	// Collecting it could take seconds, and would free little.
	if !l.Heap.IsShared || l.Heap.Size() <= l.MaxMemory {
		l.Heap.Collect()
	}
	m := &l.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	inUse := l.inUse()
	m.isShort = inUse > target && l.Connections() > 0
	if inUse <= m.high || !m.isShort {
		m.small.open()
	}
	if !m.isShort {
		m.refusesStreams.Store(false)
		m.large.open()
	}
	return !m.isShort
}

// A Heap is the memory of a process.
type Heap struct {
	// Size returns the bytes in use, garbage included.
	Size    func() int64
	Collect func()
	// IsShared says that the server is embedded in a program, whose own memory is part of the size.
	IsShared bool
}

func goHeap() Heap { return Heap{Size: goHeapSize, Collect: runtime.GC, IsShared: !ownsProcess} }

func goHeapSize() int64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64())
}

var (
	ownsProcess bool
	// The ballast is never touched, so it takes no memory. It only keeps
	// the collector from running all the time while the heap is small.
	ballast []byte //nolint:unused // It only has to exist.
)

// OwnProcess says that the process does nothing but serve, and tunes its collector to stay
// under maxMemory. It must be called before New. GOMEMLIMIT and GOGC stand, if they are set.
func OwnProcess(maxMemory int64) {
	ownsProcess = true
	if os.Getenv("GOMEMLIMIT") == "" {
		heap := maxMemory - programBytes
		debug.SetMemoryLimit(heap - heap/16)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
		ballast = make([]byte, min(maxMemory/32, 16*mib))
	}
}
