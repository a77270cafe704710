package console

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

// A short run ends before its first frame, and shows no bar.
const frame = 250 * time.Millisecond

type progress struct {
	done atomic.Int64
	bar  *progressbar.ProgressBar // nil until it is first drawn
}

// A Unit is what a bar counts.
type Unit bool

// The units.
const (
	Items Unit = false
	Bytes Unit = true
)

// Track shows a bar, on a terminal only, until stop is called. A total of -1 is unknown.
func (c *Console) Track(what string, total int64, unit Unit) (stop func()) {
	if !c.terminal {
		return func() {}
	}
	c.done.Store(0)
	bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(c.out), progressbar.OptionSetDescription(what),
		progressbar.OptionSetWidth(20), progressbar.OptionShowCount(), progressbar.OptionShowBytes(bool(unit)),
		progressbar.OptionSetSpinnerChangeInterval(0))
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for tick := time.Tick(frame); ; {
			select {
			case <-tick:
				c.draw(bar, total)
			case <-stopped:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		drawing.Wait()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.clearBar()
	})
}

// Advance adds to the work done.
func (c *Console) Advance(n int) { c.done.Add(int64(n)) }

func (c *Console) draw(bar *progressbar.ProgressBar, total int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	done := c.done.Load()
	if total > 0 {
		done = min(done, total-1) // A full bar could no longer be cleared.
	}
	c.bar = bar
	_ = bar.Set64(done)
}

func (c *Console) clearBar() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
