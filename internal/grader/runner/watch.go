package runner

import (
	"context"
	"time"
)

// The pause between two samples of a running program grows with the program's age, within these bounds.
const (
	minPause = 2 * time.Millisecond
	maxPause = 20 * time.Millisecond
)

// endTime is how long a supervisor tries to end a program's descendants.
// One that has changed its user can resist.
const endTime = 2 * time.Second

// A processTree is a running program and all its descendants. Each platform has its own
// type of that name, with a function startTree and these methods.
var _ interface {
	// sample returns what the tree has used so far, and what it is doing.
	sample() sample
	// awaitExit returns when the program has exited. The program is not reaped, so its number stays ours.
	awaitExit()
	// kill ends at least the program itself. It does not wait.
	kill()
	// finish follows kill and awaitExit. It reaps the program, and ends the descendants.
	finish() exitInfo
} = (*processTree)(nil)

// A sample is one look at a process tree.
type sample struct {
	usage    Usage
	activity activity
	crowded  bool // it has too many threads
}

// exitInfo is what is known of a process tree once it has ended.
type exitInfo struct {
	recorded  Usage // by the system
	survivors bool  // some descendants could not be ended
	// sandboxFailed means that bubblewrap reported no exit of the program.
	sandboxFailed bool
}

// watched is what watching a program has found.
type watched struct {
	exitInfo
	usage    Usage
	stopped  bool // it did not end by itself
	starved  bool // it was stopped because the machine gave it too little time
	crowded  bool
	overfull bool // its folder
}

// watch waits for a started program, and stops it at a limit or when ctx ends.
func (j *job) watch(ctx context.Context, tree *processTree, folder Folder) (end watched) {
	l := j.Limits
	exited := make(chan struct{})
	go func() {
		tree.awaitExit()
		close(exited)
	}()
	began := time.Now()
	var c clock
	timer := time.NewTimer(j.pauseAt(0))
	defer timer.Stop()
	for running := true; running && !end.stopped; {
		select {
		case <-exited:
			running = false
		case <-ctx.Done():
			end.stopped = true
		case <-timer.C:
			now := tree.sample()
			wasAsleep := c.isAsleep()
			c.advance(time.Since(began), now.activity)
			if c.isAsleep() != wasAsleep {
				j.reportSleep(c.isAsleep())
			}
			end.usage = end.usage.Max(now.usage)
			end.crowded = now.crowded
			end.starved = c.age > l.maxAge()
			usedTooMuch := end.usage.Peak > l.Memory || end.usage.CPU > l.cpuCutoff()
			tookTooLong := c.elapsed(end.usage.CPU) > l.Wall() || end.starved
			end.stopped = usedTooMuch || tookTooLong || end.crowded || folder.isOverfull()
			timer.Reset(j.pauseAt(c.age))
		}
	}
	tree.kill()
	<-exited
	end.exitInfo = tree.finish()
	end.usage = end.usage.Max(end.recorded)
	end.overfull = folder.isOverfull()
	return end
}

func (j *job) pauseAt(age time.Duration) time.Duration {
	if j.Command.Sandboxed {
		return maxPause // Early samples would see only bubblewrap, and the system records the program's peak.
	}
	return min(max(minPause, age/2), maxPause)
}

// An activity is what a process tree is doing at one instant.
type activity int

const (
	unknown  activity = iota // the platform does not tell
	runnable                 // some thread has a core, or waits for a core or for the disk
	sleeping
)

const (
	// minSleep is how long a program must sleep before another run may have its core.
	minSleep = 100 * time.Millisecond
	// maxGap is the most time that one sample stands for. After a longer gap the supervisor itself
	// was held up, and the sample says nothing of what the program did meanwhile.
	maxGap = 100 * time.Millisecond
)

// A clock measures the time that a program would have taken on an idle machine.
// It gives the time between two samples to the activity that the later one saw.
type clock struct {
	age      time.Duration
	runnable time.Duration
	idle     time.Duration
	sleep    time.Duration // since the program was last seen awake
}

func (c *clock) advance(age time.Duration, seen activity) {
	gap := age - c.age
	c.age = age
	if seen == runnable {
		c.runnable += gap
	} else {
		c.idle += min(gap, maxGap)
	}
	if seen == sleeping {
		c.sleep += min(gap, maxGap)
	} else {
		c.sleep = 0
	}
}

// elapsed leaves out the time in which the program was runnable, but got no CPU time.
func (c *clock) elapsed(cpu time.Duration) time.Duration { return c.idle + min(c.runnable, cpu) }

func (c *clock) isAsleep() bool { return c.sleep >= minSleep }
