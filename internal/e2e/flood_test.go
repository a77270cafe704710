//go:build unix

package e2e

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
)

const (
	floodTime    = 6 * time.Second
	smallCallMax = 3 * time.Second
	// A slow upload waits its turn behind all the requests that fit in memory, which can take a minute.
	floodTimeout = 2 * time.Minute
	// runawayMB is where a server is killed, so that a broken limit cannot take the machine down.
	runawayMB = 3 << 10
)

// TestFloods holds the server to its promises in every kind of flood. It is not parallel, since a flood takes every core.
func TestFloods(t *testing.T) {
	if !*drills || runtime.GOOS != "linux" {
		t.Skip("needs -drills and Linux")
	}
	kinds := floods(t)
	for _, megabytes := range []float64{256, 1024} {
		for _, kind := range kinds {
			t.Run(fmt.Sprintf("%vMB/%s", megabytes, kind.name), func(t *testing.T) { withstands(t, kind.name, megabytes) })
		}
	}
}

func withstands(t *testing.T, kind string, megabytes float64) {
	args := []string{"--workers", "2"}
	if megabytes != 1024 {
		args = append(args, "--max-memory", fmt.Sprint(megabytes, "MB"))
	}
	d := candyd(t, args...)
	ctx, cancel := context.WithTimeout(t.Context(), floodTimeout)
	defer cancel()
	// The callers get a process of their own, so that they do not hold up this one's small calls.
	callers := command(os.Args[0], "-test.run", "TestTheCallersOfAFlood", "-flood", kind+","+d.addr+","+d.http)
	begin := fixture.Must(callers.StdinPipe())(t)
	said := bufio.NewReader(fixture.Must(callers.StdoutPipe())(t))
	started(t, callers)
	if line, _ := said.ReadString('\n'); line != "ready\n" {
		t.Fatalf("the callers said %q", line)
	}
	var peak float64
	watched := make(chan struct{})
	watching, stopWatching := context.WithCancel(ctx)
	go func() {
		defer close(watched)
		peak = watchMemory(watching, t, d)
	}()

	waitForSlowCallers := slowCallers(ctx, t, d, 2)
	time.Sleep(time.Second)
	fixture.Check(t, begin.Close())
	slowest := timeSmallCalls(ctx, t, d)
	waitForSlowCallers()
	stopWatching()
	<-watched
	fixture.Check(t, callers.Process.Kill())
	if code := exitCode(callers.Wait()); code != -1 {
		t.Errorf("the callers ended early, with exit %d", code)
	}

	t.Logf("peak %.0f MB; slowest small calls %v", peak, slowest)
	if peak >= megabytes {
		t.Errorf("the server took %.0f MB", peak)
	}
}

// TestTheCallersOfAFlood is the child process of TestFloods. It begins when its input ends, and ends by itself.
func TestTheCallersOfAFlood(t *testing.T) {
	args := strings.Split(*floodArgs, ",")
	if len(args) != 3 {
		t.Skip("needs -flood")
	}
	kinds := floods(t)
	kind := kinds[slices.IndexFunc(kinds, func(k floodKind) bool { return k.name == args[0] })]
	fmt.Println("ready")
	fixture.Must(io.ReadAll(os.Stdin))(t)
	ctx, cancel := context.WithTimeout(t.Context(), floodTimeout)
	defer cancel()
	f := &flood{t: t, d: daemon{addr: args[1], http: args[2]}}
	kind.start(ctx, f)
	f.callers.Wait()
}

// watchMemory returns the server's peak when ctx ends.
func watchMemory(ctx context.Context, t *testing.T, d daemon) (peak float64) {
	for ; ctx.Err() == nil && peak < runawayMB; time.Sleep(20 * time.Millisecond) {
		peak = peakMB(t, d.Cmd)
	}
	if peak >= runawayMB {
		fixture.Check(t, d.Process.Kill())
	}
	return max(peak, peakMB(t, d.Cmd))
}

// timeSmallCalls makes each kind of small call again and again. It returns the longest that each took.
func timeSmallCalls(ctx context.Context, t *testing.T, d daemon) map[string]time.Duration {
	solver := candyv1.NewCandyServiceClient(dial(t, d.addr))
	client := httpClient(t, 1, nil)
	overHTTP := func(path, body string) func() error {
		return func() error {
			code, text, err := post(ctx, client, "http://"+d.http+path, strings.NewReader(body))
			if err == nil && code != http.StatusOK {
				return errors.New(string(text))
			}
			return err
		}
	}
	slowest := map[string]time.Duration{}
	var callers sync.WaitGroup
	var mu sync.Mutex
	for name, call := range map[string]func() error{
		"health on a new connection": func() error {
			conn := dial(t, d.addr)
			defer conn.Close()
			_, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, new(grpc_health_v1.HealthCheckRequest))
			return err
		},
		"Solve": func() error {
			_, err := solver.Solve(ctx, sampleRequest)
			return err
		},
		"JSON": overHTTP(candyv1.CandyService_Solve_FullMethodName, `{"candies":[2,2,4]}`),
		"file": overHTTP("/solve", sample),
	} {
		callers.Go(func() {
			for begun := time.Now(); time.Since(begun) < floodTime; time.Sleep(50 * time.Millisecond) {
				asked := time.Now()
				err := call()
				took := time.Since(asked).Round(time.Millisecond)
				if err != nil || took > smallCallMax {
					t.Errorf("%s: %v after %v", name, err, took)
				}
				mu.Lock()
				slowest[name] = max(slowest[name], took)
				mu.Unlock()
			}
		})
	}
	callers.Wait()
	return slowest
}
