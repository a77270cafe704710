//go:build unix

package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func init() { runtime.LockOSThread() } // TestMain then runs on the first thread.

func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "hold":
		hold()
	case len(os.Args) == 2 && os.Args[1] == "hold-headless":
		go func() {
			time.Sleep(100 * time.Millisecond)
			hold()
		}()
		_, _, _ = syscall.Syscall(syscall.SYS_EXIT, 0, 0, 0) // This ends only the first thread.
	default:
		m.Run()
	}
}

// hold keeps 40 MB for a while. The memory is not Go's, which the race detector would multiply.
func hold() {
	memory, _ := syscall.Mmap(-1, 0, 40<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	for i := 0; i < len(memory); i += 4096 {
		memory[i] = 1
	}
	time.Sleep(time.Minute)
}

var generous = Limits{Time: time.Minute, Memory: 256 << 20}

// shellOn runs a script with "input" on its standard input, and returns its output too. $0 is this test's program.
func shellOn(ctx context.Context, r *Runner, limits Limits, script string) (Outcome, string, error) {
	var output strings.Builder
	lease := r.Wait()
	defer lease.End()
	outcome, err := lease.Do(ctx, Run{
		Command:   Command{Args: []string{"sh", "-c", script, os.Args[0]}},
		Limits:    limits,
		MaxOutput: 1000,
		Input:     func() io.Reader { return strings.NewReader("input\n") },
		InputSize: 6,
		Output:    func(r io.Reader) { _, _ = io.Copy(&output, r) },
	})
	return outcome, output.String(), err
}

func shell(ctx context.Context, limits Limits, script string) (Outcome, string, error) {
	r := New(1)
	defer r.Close()
	return shellOn(ctx, r, limits, script)
}

func needsLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip(platformCaveat)
	}
}

func TestEndings(t *testing.T) {
	brief := Limits{Time: 50 * time.Millisecond, Memory: generous.Memory}
	short := Limits{Time: 200 * time.Millisecond, Memory: generous.Memory}
	small := Limits{Time: 10 * time.Second, Memory: 100 << 20}
	// Each script ends by itself, also if the runner fails to stop it.
	const spin = "ulimit -t 20; while :; do :; done"
	const grow = "x=x; for i in $(seq 27); do x=$x$x; done; sleep 20" // 128 MB
	for _, c := range []struct {
		name, script string
		limits       Limits
		want         Ending
		linuxOnly    bool
	}{
		{"finished", "exit 0", generous, Finished, false},
		{"exit status", "exit 3", generous, Failed, false},
		{"signal", "kill -SEGV $$", generous, Failed, false},
		{"a signal to its own group", "kill -KILL 0", generous, Failed, false},
		{"output at the limit", "printf %01000d 0", generous, Finished, false},
		{"output past the limit", "printf %01001d 0", generous, OverOutput, false},
		{"long output", "yes | head -c 9000000", generous, OverOutput, false},
		{"asleep", "sleep 60", brief, OverWall, false},
		{"endless loop", spin, brief, OverCPU, true},
		{"an orphan's endless loop", "( (" + spin + ") & ); sleep 60", short, OverCPU, true},
		{"memory", grow, small, OverMemory, true},
		{"an orphan's memory", "( (" + grow + ") & ); sleep 60", small, OverMemory, true},
		{"the memory of several", `for i in 1 2 3; do "$0" hold & done; wait`, small, OverMemory, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.linuxOnly {
				needsLinux(t)
			}
			if got, _, err := shell(t.Context(), c.limits, c.script); err != nil || got.Ending != c.want {
				t.Errorf("got %+v, %v; want ending %d", got, err, c.want)
			}
		})
	}
}

func TestMemoryIsWatchedAfterTheFirstThreadHasExited(t *testing.T) {
	needsLinux(t)
	r := New(1)
	defer r.Close()
	// Without the watch, the program would last until the context ends.
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if got, _, err := shellOn(ctx, r, Limits{Time: time.Minute, Memory: 39 << 20}, `exec "$0" hold-headless`); got.Ending != OverMemory {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestWhichEndingsAreDoubtful(t *testing.T) {
	needsLinux(t)
	brief := Limits{Time: 50 * time.Millisecond, Memory: generous.Memory}
	for script, want := range map[string]bool{"kill -KILL $$": true, "kill -SEGV $$": false, "exit 137": false, "sleep 60": false} {
		if got, _, err := shell(t.Context(), brief, script); err != nil || got.Doubtful != want {
			t.Errorf("%s: got %+v, %v", script, got, err)
		}
	}
	j := job{request: request{Limits: Limits{Time: time.Second}}}
	for cpu, want := range map[time.Duration]bool{1100 * time.Millisecond: true, 1300 * time.Millisecond: false} {
		if got := j.outcomeOf(watched{usage: Usage{CPU: cpu}}, 0, nil, nil); got.Doubtful != want {
			t.Errorf("after %v: got %+v", cpu, got)
		}
	}
}

func TestTheClockLeavesOutWaiting(t *testing.T) {
	const step = 20 * time.Millisecond
	var c clock
	spend := func(d time.Duration, doing activity) {
		for range d / step {
			c.advance(c.age+step, doing)
		}
	}
	spend(5*time.Second, runnable)
	spend(time.Second, sleeping)
	if got := c.elapsed(300 * time.Millisecond); got != 1300*time.Millisecond || !c.isAsleep() {
		t.Errorf("got %v, asleep %v", got, c.isAsleep())
	}
	spend(step, runnable)
	if c.isAsleep() {
		t.Error("it is still asleep")
	}
	c.advance(c.age+time.Minute, sleeping) // The supervisor was held up.
	if got := c.elapsed(0); got != time.Second+maxGap {
		t.Errorf("got %v", got)
	}
}

func TestAProcessIsSeenAsleepOrRunnable(t *testing.T) {
	needsLinux(t)
	for script, want := range map[string]activity{"sleep 60; :": sleeping, "(ulimit -t 20; while :; do :; done); :": runnable} {
		tree, err := startTree(exec.Command("sh", "-c", script), &request{Limits: generous})
		if err != nil {
			t.Fatal(err)
		}
		inARow := 0
		for deadline := time.Now().Add(10 * time.Second); inARow < 50 && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if inARow++; tree.sample().activity != want {
				inARow = 0
			}
		}
		tree.kill()
		tree.finish()
		if inARow < 50 {
			t.Errorf("%s never stayed in the state %d", script, want)
		}
	}
}

func TestASleepingRunLeavesItsPlace(t *testing.T) {
	needsLinux(t)
	r := New(1)
	defer r.Close()
	// Each of the two waits for the other, so they end only if both are alive.
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	for _, script := range []string{"cat " + fifo, "echo >" + fifo} {
		running.Go(func() {
			if got, _, err := shellOn(t.Context(), r, Limits{Time: 5 * time.Second, Memory: generous.Memory}, script); got.Ending != Finished || !got.Overlapped {
				t.Errorf("%s: got %+v, %v", script, got, err)
			}
		})
	}
	running.Wait()
}

func TestSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSlots(1)
		admitted := make(chan *slot, 9)
		ask := func(alone bool) {
			go func() { admitted <- s.acquire(alone) }()
			synctest.Wait()
		}
		expect := func(count int, when string) {
			t.Helper()
			if synctest.Wait(); len(admitted) != count {
				t.Fatalf("%s: %d runs were admitted", when, len(admitted))
			}
		}
		var live []*slot
		for range aliveFactor {
			ask(false)
			expect(1, "beside sleepers")
			live = append(live, <-admitted)
			live[len(live)-1].setAsleep(true)
		}
		ask(false)
		expect(0, "with the most runs alive")
		live[1].setAsleep(false)
		live[0].release()
		expect(0, "beside a run that has woken")
		live[1].release()
		expect(1, "after its end")
		ask(true)
		ask(false)
		(<-admitted).release()
		live[2].release()
		expect(0, "before a run can be alone")
		live[3].release()
		expect(1, "on an idle machine")
		alone := <-admitted
		alone.setAsleep(true)
		expect(0, "beside a run that must be alone")
		if alone.hasOverlapped() {
			t.Error("it was not alone")
		}
		alone.release()
		expect(1, "afterwards")
	})
}

func TestNoCoreIsDumpedAndNoLimitIsLeftFromAnEarlierRun(t *testing.T) {
	r := New(1)
	defer r.Close()
	const script = "ulimit -H -c; ulimit -s"
	_, before, _ := shellOn(t.Context(), r, generous, script)
	_, _, _ = shellOn(t.Context(), r, Limits{Time: time.Minute, Memory: 1 << 30}, ":")
	if _, after, err := shellOn(t.Context(), r, generous, script); after != before || !strings.HasPrefix(after, "0\n") {
		t.Errorf("got %q and then %q, %v", before, after, err)
	}
}

func TestStreamsAndStatus(t *testing.T) {
	const script = "test -f /dev/fd/0 && cat; yes noise | head -n 99999 >&2; echo why >&2; exit 7"
	outcome, output, err := shell(t.Context(), generous, script)
	if err != nil || output != "input\n" || outcome.Status != "exit status 7" || outcome.ErrorLine != "why" {
		t.Errorf("got %q, %+v, %v", output, outcome, err)
	}
}

func TestTheStackMayGrowToTheMemoryLimit(t *testing.T) {
	limits := Limits{Time: time.Minute, Memory: 50 << 20}
	if caveats := limits.inheritedCaveats(); caveats != nil {
		t.Skip(caveats)
	}
	_, output, err := shell(t.Context(), limits, "ulimit -s")
	if kilobytes, _ := strconv.Atoi(strings.TrimSpace(output)); kilobytes < 50<<10 && output != "unlimited\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestNoDescendantOutlivesTheRun(t *testing.T) {
	needsLinux(t)
	r := New(1)
	defer r.Close()
	// The pipe to cat makes the script wait until the daemon has its own session.
	const daemon = `setsid sh -c 'sleep 60 >&- & echo $$ $!; exec sleep 60 >&-' &`
	for _, script := range []string{"sleep 60 & echo $!", "(" + daemon + ") | cat"} {
		_, output, err := shellOn(t.Context(), r, generous, script)
		if err != nil || output == "" {
			t.Fatalf("got %q, %v", output, err)
		}
		for pid := range strings.FieldsSeq(output) {
			if _, err := os.Stat("/proc/" + pid); err == nil {
				t.Errorf("%s left the process %s", script, pid)
			}
		}
	}
}

func TestASupervisorIsReusedAndStartsAfresh(t *testing.T) {
	r := New(1)
	defer r.Close()
	busy, first, _ := shellOn(t.Context(), r, generous, "echo $PPID; i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done")
	idle, second, err := shellOn(t.Context(), r, generous, "echo $PPID")
	if err != nil || first != second || idle.CPU >= busy.CPU {
		t.Errorf("got %q in %v, and %q in %v: %v", first, busy.CPU, second, idle.CPU, err)
	}
}

func TestALostSupervisorIsReplaced(t *testing.T) {
	r := New(1)
	defer r.Close()
	if _, _, err := shellOn(t.Context(), r, generous, "kill -KILL $PPID"); !strings.HasPrefix(fmt.Sprint(err), "was lost") {
		t.Errorf("got %v", err)
	}
	if _, output, err := shellOn(t.Context(), r, generous, "cat"); output != "input\n" {
		t.Errorf("got %q, %v", output, err)
	}
}

func TestARunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, _, err := shell(ctx, Limits{Time: time.Hour, Memory: generous.Memory}, "sleep 60"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestTheLineThatNamesTheError(t *testing.T) {
	// The § marks the line that is wanted.
	for _, stderr := range []string{
		"§",
		"n is 3\n§giving up\n\n",
		"debug\nTraceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 1\n\nTraceback (most recent call last):\n  File \"a.py\", line 3\n    f()\n§Oops: bad\nsecond line\n",
		"  File \"a.py\", line 1\n    print 4\n    ^\n§SyntaxError: Missing parentheses\n",
		"debug\r\n§Exception in thread \"main\" java.lang.StackOverflowError\r\n" + strings.Repeat("\tat Main.f(Main.java:3)\r\n", 1024),
		"§terminate called after throwing an instance of 'std::bad_alloc'\n  what():  std::bad_alloc\n",
		"§a: a.c:3: main: Assertion `n > 3' failed.\nAborted\n",
		"1 2 3\n§panic: oops\n\ngoroutine 1 [running]:\nmain.main()\n",
	} {
		before, after, _ := strings.Cut(stderr, "§")
		want, _, _ := strings.Cut(after, "\n")
		if got := ErrorLine(before + after); got != strings.TrimSpace(want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoNumberThatMeansStrangersIsSignalled(t *testing.T) {
	for group, want := range map[int]bool{-1: false, 0: false, 1: false, syscall.Getpgrp(): false, syscall.Getpgrp() + 2: true} {
		if isOtherGroup(group) != want {
			t.Errorf("the group %d would be killed: %v", group, !want)
		}
	}
}

func TestAProgramKeepsItsNumberUntilItsGroupIsKilled(t *testing.T) {
	cmd := exec.Command("true")
	tree, err := startTree(cmd, &request{})
	if err != nil {
		t.Fatal(err)
	}
	tree.awaitExit()
	if err := cmd.Wait(); err != nil {
		t.Errorf("the program had been reaped: %v", err)
	}
}
