package runner

import "time"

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
