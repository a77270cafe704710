//go:build unix

package e2e

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/candyring/candyring/client"
	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
)

func TestAHangUpAndALostLogReaderDoNotStopTheServer(t *testing.T) {
	addr := "127.0.0.1:" + freePort()
	cmd := exec.Command("candyd", "--listen", addr)
	log := must(cmd.StderrPipe())
	started(t, cmd)
	must(bufio.NewReader(log).ReadString('\n'))
	check(log.Close())
	check(cmd.Process.Signal(syscall.SIGHUP))
	converse(t, "--server", addr)
	check(cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestCallsAreServedAfterHealthHasTurned(t *testing.T) {
	d := candyd(t, "--drain-delay", "1h")
	check(d.Process.Signal(syscall.SIGTERM))
	for page(d.metrics, "/healthz") == "SERVING\n" {
		time.Sleep(time.Millisecond)
	}
	converse(t, "--server", d.addr)
}

func TestACrowdedServerIsWaitedForAloudOnATerminal(t *testing.T) {
	drill(t)
	d := candyd(t, "--max-streams", "1")
	holder := must(candyv1.NewCandyServiceClient(dial(t, d.addr)).SolveBatch(t.Context()))
	check(holder.Send(&candyv1.SolveBatchRequest{}))
	must(holder.Recv())
	cmd := command("script", "-qec", "candy solve "+root+"/docs/examples/sample.in --server "+d.addr, filepath.Join(t.TempDir(), "typescript"))
	cmd.Env = append(os.Environ(), "TERM=xterm")
	defer must(cmd.StdinPipe()).Close()
	screen := bufio.NewReader(must(cmd.StdoutPipe()))
	started(t, cmd)
	said, _ := screen.ReadString('\n')
	check(holder.CloseSend())
	answer, _ := screen.ReadString('\n')
	if err := cmd.Wait(); err != nil || !strings.Contains(said, "waiting") || answer != "4\r\n" {
		t.Errorf("got %q, %q and %v", said, answer, err)
	}
}

// Each caller has its own connection, and enough work to keep its stream for a while.
// The test is not parallel, so that the other drills do not disturb its ratio.
func TestACrowdIsServedFairly(t *testing.T) {
	if !*drills {
		t.Skip("needs -drills")
	}
	d := candyd(t)
	step := candy.Extended.Step(300, 1000)
	counts := make([]int, len(step))
	for i, count := range step {
		counts[i] = int(count)
	}
	circles := slices.Repeat([][]int{counts}, 4)
	want := int(candy.Play(step).Gifts)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	times := make([]time.Duration, 1000)
	begun := time.Now()
	var callers sync.WaitGroup
	for i := range times {
		callers.Go(func() {
			c := must(client.New([]string{d.addr}))
			defer c.Close()
			results, err := c.SolveAll(ctx, circles, client.Extended)
			times[i] = time.Since(begun)
			if err != nil || results[len(results)-1].Gifts != want {
				t.Errorf("caller %d: %v, %v", i, results, err)
			}
		})
	}
	callers.Wait()
	slices.Sort(times)
	median := times[len(times)/2]
	slowest := times[len(times)-1]
	refusals := metric(d, `grpc_server_handled_total{grpc_code="Unavailable",grpc_method="SolveBatch".*`)
	t.Logf("median %v, slowest %v, %d refusals, peak %.0f MB", median, slowest, refusals, peakMB(d.Cmd))
	if slowest > 3*median || refusals == 0 {
		t.Fail()
	}
}

// The example is a module of its own, so that OpenTelemetry stays out of our go.mod.
func TestTheTracingExample(t *testing.T) {
	drill(t)
	newClone(t).run("go -C docs/examples/tracing run . 2>&1 | grep -v '^go: downloading'", `order
  candy.v1.CandyService/Solve (client)
    candy.v1.CandyService/Solve (server)
4 gifts; the server's log has the same trace: true`)
}
