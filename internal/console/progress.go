package console

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
)

// frameTime is the time between two drawings of a bar. A shorter run shows no bar.
const frameTime = 250 * time.Millisecond

// UnknownTotal is the total of a bar whose end is not known.
const UnknownTotal = -1

// A Unit is what a bar counts.
type Unit int

// The units.
const (
	Items Unit = iota
	Bytes
)

type progress struct {
	done  atomic.Int64
	shown *progressbar.ProgressBar // nil while no bar is on the screen
}

func (p *progress) clear() {
	if p.shown != nil {
		_ = p.shown.Clear()
		p.shown = nil
	}
}

// StartProgress shows a bar until stop is called. It does nothing unless the console is a terminal.
func (c *Console) StartProgress(label string, total int64, unit Unit) (stop func()) {
	if !c.terminal {
		return func() {}
	}
	c.progress.done.Store(0)
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(c.out),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionShowBytes(unit == Bytes),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		frames := time.Tick(frameTime)
		for {
			select {
			case <-frames:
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
		c.progress.clear()
	})
}

// Advance adds to the work that is done.
func (c *Console) Advance(n int) { c.progress.done.Add(int64(n)) }

func (c *Console) draw(bar *progressbar.ProgressBar, total int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	done := c.progress.done.Load()
	if total > 0 {
		done = min(done, total-1) // The library cannot clear a bar that is full.
	}
	c.progress.shown = bar
	_ = bar.Set64(done)
}
