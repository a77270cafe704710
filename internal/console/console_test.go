package console

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A screen records what is written, and works out what a terminal would then show.
type screen struct {
	mu      sync.Mutex
	written strings.Builder
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var shown []string
	for line := range strings.SplitSeq(s.written.String(), "\n") {
		var cells []rune
		for stroke := range strings.SplitSeq(line, "\r") {
			runes := []rune(stroke)
			cells = append(runes, cells[min(len(runes), len(cells)):]...)
		}
		shown = append(shown, strings.TrimSpace(string(cells)))
	}
	return strings.Join(shown, "\n")
}

func nextFrame() {
	time.Sleep(frameTime)
	synctest.Wait()
}

func TestABarMakesWayForMessagesAndLeavesNothing(t *testing.T) {
	for _, total := range []int64{10, 4, UnknownTotal} {
		synctest.Test(t, func(t *testing.T) {
			var out screen
			con := New(&out, true)
			stop := con.StartProgress("running", total, Items)
			con.Advance(4)
			if out.String() != "" {
				t.Errorf("before the first frame, the screen shows %q", &out)
			}
			nextFrame()
			if got := out.String(); !strings.Contains(got, "running") || total == 10 && !strings.Contains(got, "4/10") {
				t.Errorf("the bar is %q", got)
			}
			con.Print("a\x1b[2J")
			nextFrame()
			stop()
			stop()
			if got := out.String(); got != `a\x1b[2J`+"\n" {
				t.Errorf("total %d: the screen is left with %q", total, got)
			}
		})
	}
}

func TestAFileGetsNoBar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out screen
		stop := New(&out, false).StartProgress("running", 10, Bytes)
		nextFrame()
		stop()
		if out.written.Len() > 0 {
			t.Errorf("got %q", out.written.String())
		}
	})
}
