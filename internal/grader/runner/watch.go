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
