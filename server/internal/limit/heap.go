package limit

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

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
