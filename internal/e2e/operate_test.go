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
	"github.com/candyring/candyring/internal/fixture"
)

func TestAHangUpAndALostLogReaderDoNotStopTheServer(t *testing.T) {
	addr := "127.0.0.1:" + freePort()
	cmd := exec.Command("candyd", "--listen", addr)
	log := fixture.Must(cmd.StderrPipe())(t)
	started(t, cmd)
	fixture.Must(bufio.NewReader(log).ReadString('\n'))(t)
	fixture.Check(t, log.Close())
	fixture.Check(t, cmd.Process.Signal(syscall.SIGHUP))
	converse(t, "--server", addr)
	fixture.Check(t, cmd.Process.Signal(syscall.SIGTERM))
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestCallsAreServedAfterHealthHasTurned(t *testing.T) {
	d := candyd(t, "--drain-delay", "1h")
	fixture.Check(t, d.Process.Signal(syscall.SIGTERM))
	for page(t, d.metrics, "/healthz") == "SERVING\n" {
		time.Sleep(time.Millisecond)
	}
	converse(t, "--server", d.addr)
}

func TestACrowdedServerIsWaitedForAloudOnATerminal(t *testing.T) {
	drill(t)
	d := candyd(t, "--max-streams", "1")
	holder := fixture.Must(candyv1.NewCandyServiceClient(dial(t, d.addr)).SolveBatch(t.Context()))(t)
	fixture.Check(t, holder.Send(&candyv1.SolveBatchRequest{}))
	fixture.Must(holder.Recv())(t)
	cmd := command("script", "-qec", "candy solve "+root+"/docs/examples/sample.in --server "+d.addr, filepath.Join(t.TempDir(), "typescript"))
	cmd.Env = append(os.Environ(), "TERM=xterm")
	defer fixture.Must(cmd.StdinPipe())(t).Close()
	screen := bufio.NewReader(fixture.Must(cmd.StdoutPipe())(t))
	started(t, cmd)
	output, _ := screen.ReadString('\n')
	fixture.Check(t, holder.CloseSend())
	answer, _ := screen.ReadString('\n')
	if err := cmd.Wait(); err != nil || !strings.Contains(output, "waiting") || answer != "4\r\n" {
		t.Errorf("got %q, %q and %v", output, answer, err)
	}
}

// Each caller has its own connection. The test is not parallel, so that the other drills do not disturb its ratio.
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
			c := fixture.Must(client.New([]string{d.addr}))(t)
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
	refusals := metric(t, d, `grpc_server_handled_total{grpc_code="Unavailable",grpc_method="SolveBatch".*`)
	t.Logf("median %v, slowest %v, %d refusals, peak %.0f MB", median, slowest, refusals, peakMB(t, d.Cmd))
	if slowest > 3*median || refusals > 0 {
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
