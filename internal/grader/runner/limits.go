package runner

import "time"

// Limits are what a judge allows a program.
type Limits struct {
	Time   time.Duration // of CPU
	Memory int64         // bytes resident
}

// cpuCutoff is where a program is stopped. It is past the limit, to tell a narrow miss from an endless loop.
func (l Limits) cpuCutoff() time.Duration { return l.Time * 5 / 4 }

// Wall is how long a program may take by the clock, apart from waiting for a core or for the disk.
func (l Limits) Wall() time.Duration { return 2*l.Time + time.Second }

// maxAge is when we give up on a program that is kept waiting. It then has no outcome.
func (l Limits) maxAge() time.Duration { return 20 * l.Wall() }

// Caveats has a sentence for each way in which this system cannot give a program these limits.
func (l Limits) Caveats() []string {
	caveats := l.inheritedCaveats()
	if platformCaveat != "" {
		caveats = append(caveats, platformCaveat)
	}
	return caveats
}
