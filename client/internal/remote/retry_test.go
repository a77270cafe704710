package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/types/known/durationpb"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
)

func TestAFullServerIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay = 30 * time.Second
		full, _ := status.New(codes.Unavailable, "full").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(delay)})
		// An ordinary failure in between does not count the waiting against the caller.
		r := &replica{fail: func(_ context.Context, n int64) (bool, error) {
			if n == 150 {
				return true, status.Error(codes.Unavailable, "stopping")
			}
			return n <= 200, full.Err()
		}}
		solver := connect(t, r.listen(t))
		told := 0
		solver.conn.OnFull = func() { told++ }
		start := time.Now()
		if err := ask(t, solver, 2); err != nil || told != 199 || time.Since(start) < 199*delay {
			t.Errorf("got %v, after %v and %d refusals", err, time.Since(start), told)
		}
	})
}

func TestAServerThatAnswersPingsIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &replica{fail: func(context.Context, int64) (bool, error) {
			time.Sleep(time.Hour)
			return false, nil
		}}
		if err := ask(t, connect(t, r.listen(t)), 2); err != nil || r.requests.Load() != 1 {
			t.Errorf("got %v after %d requests", err, r.requests.Load())
		}
	})
}

// relay returns a listener that leads to a target through a buffer of some size. Its
// connections carry so many bytes a second to the target, or none once they are frozen.
func relay(t *testing.T, target *bufconn.Listener, buffer, rate int, frozen *atomic.Bool) *bufconn.Listener {
	listener := bufconn.Listen(buffer)
	t.Cleanup(func() {
		_ = listener.Close()
		time.Sleep(time.Hour) // The buffers must drain.
	})
	pump := func(to, from net.Conn, rate int) {
		defer to.Close()
		piece := make([]byte, 1000)
		for n, err := from.Read(piece); err == nil; n, err = from.Read(piece) {
			time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
			if !frozen.Load() {
				_, _ = to.Write(piece[:n])
			}
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, _ := target.Dial()
			go pump(far, near, rate)
			go pump(near, far, 1<<40)
		}
	}()
	return listener
}

func TestASlowLinkIsWaitedFor(t *testing.T) {
	// The larger buffer takes a whole request at once, and hides that it is moving.
	for _, buffer := range []int{16 << 10, 1 << 20} {
		synctest.Test(t, func(t *testing.T) {
			var batch candy.Batch
			for range 2000 {
				batch.Add(make([]uint16, 50))
			}
			r := &replica{options: []grpc.ServerOption{grpc.StaticStreamWindowSize(4 << 20), grpc.StaticConnWindowSize(4 << 20)}}
			solver := connect(t, relay(t, r.listen(t), buffer, 3000, new(atomic.Bool)))
			start := time.Now()
			err := solver.Solve(t.Context(), &batch, true, make([]candy.Solution, batch.Len()))
			if took := time.Since(start); err != nil || took < time.Minute || buffer < 1<<20 && took > 80*time.Second {
				t.Errorf("with a buffer of %d: %v after %v", buffer, err, took)
			}
		})
	}
}

func TestAFrozenServerIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var frozen atomic.Bool
		alone := connect(t, relay(t, new(replica).listen(t), 1<<20, 1<<40, &frozen))
		withSpare := connect(t, relay(t, new(replica).listen(t), 1<<20, 1<<40, &frozen), new(replica).listen(t))
		fixture.Check(t, errors.Join(askMany(t, alone, 50), askMany(t, withSpare, 50)))
		frozen.Store(true)
		start := time.Now()
		fixture.Check(t, askMany(t, withSpare, 50))
		found := time.Since(start)
		err := ask(t, alone, 2)
		if status.Code(err) != codes.Unavailable || found > 22*time.Second || time.Since(start) > time.Minute {
			t.Errorf("the spare took over after %v; alone, got %v after %v", found, err, time.Since(start))
		}
	})
}

func TestAFrozenReplicaIsLeftByCallsWithShortDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var frozen atomic.Bool
		solver := connect(t, relay(t, new(replica).listen(t), 1<<20, 1<<40, &frozen), new(replica).listen(t))
		fixture.Check(t, askMany(t, solver, 50))
		frozen.Store(true)
		var batch candy.Batch
		batch.Add([]uint16{2})
		for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Second / 2) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			if err := solver.Solve(ctx, &batch, true, make([]candy.Solution, 1)); err != nil && time.Since(start) > 40*time.Second {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
			cancel()
		}
	})
}

func TestAnIdleConnectionIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listener := new(replica).listen(t)
		var dials atomic.Int64
		conn := fixture.Must(Dial(Config{Addrs: []string{"a:1"}, Dialer: func(ctx context.Context, _ string) (net.Conn, error) {
			dials.Add(1)
			return listener.DialContext(ctx)
		}}))(t)
		defer conn.Close()
		fixture.Check(t, ask(t, conn.Solver(candy.Extended), 2))
		time.Sleep(10 * time.Minute)
		if dials.Load() != 1 {
			t.Errorf("%d connections were made", dials.Load())
		}
	})
}

func TestANewReplicaBehindTheNameIsFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var added replica
		pods := map[string]*bufconn.Listener{"192.0.2.1:1": new(replica).listen(t), "192.0.2.2:1": added.listen(t)}
		var known atomic.Int64
		conn := fixture.Must(Dial(Config{
			Addrs: []string{"candy.test:1"},
			DialOptions: []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, addr string) (net.Conn, error) {
				return pods[addr].DialContext(ctx)
			})},
			lookup: func(context.Context, string) ([]string, error) {
				return []string{"192.0.2.1", "192.0.2.2"}[:1+known.Load()], nil
			},
		}))(t)
		defer conn.Close()
		solver := conn.Solver(candy.Extended)
		fixture.Check(t, ask(t, solver, 2))
		known.Store(1)
		time.Sleep(time.Minute)
		if err := askMany(t, solver, 100); err != nil || added.answers.Load() == 0 {
			t.Errorf("it got %d requests: %v", added.answers.Load(), err)
		}
	})
}

func TestEveryAddressOfEveryNameIsKeptBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pods := map[string]*bufconn.Listener{}
		hosts := map[string][]string{}
		for i := range 20 {
			name := []string{"a.test", "b.test"}[i%2]
			hosts[name] = append(hosts[name], fmt.Sprint("192.0.2.", i))
			oneAtATime := make(chan bool, 1)
			pods[fmt.Sprint("192.0.2.", i, ":1")] = (&replica{fail: func(context.Context, int64) (bool, error) {
				oneAtATime <- true
				time.Sleep(time.Second)
				return !<-oneAtATime, nil
			}}).listen(t)
		}
		conn := fixture.Must(Dial(Config{
			Addrs: []string{"unknown.test:1", "http://a.test:1", "dns:///b.test:1"},
			DialOptions: []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, addr string) (net.Conn, error) {
				return pods[addr].DialContext(ctx)
			})},
			lookup: func(ctx context.Context, host string) ([]string, error) {
				if hosts[host] == nil {
					<-ctx.Done()
				}
				return hosts[host], ctx.Err()
			},
		}))(t)
		defer conn.Close()
		// Each file claims enough text for a request of its own.
		// One replica would take 6,000 seconds, and twenty at least 300.
		const requests = 6000
		job := engine.AnswerJob(judgefile.Formats[0].Dialect(), conn.Solver(candy.Judge))
		job.Inputs = slices.Repeat([]engine.Input{{Size: 400 << 10, Open: func() (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("3 2 2 4")), nil
		}}}, requests)
		start := time.Now()
		fixture.Must(job.Run(t.Context(), func(int, engine.Event) error { return nil }))(t)
		if took := time.Since(start); took > 375*time.Second {
			t.Errorf("it took %v", took)
		}
	})
}

func TestAUnaryCallMovesToAnotherReplica(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopping := func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
			return nil, status.Error(codes.Unavailable, "stopping")
		}
		bad := &replica{options: []grpc.ServerOption{grpc.UnaryInterceptor(stopping)}}
		conn := connect(t, bad.listen(t), (&replica{reply: new(candyv1.SolveResponse)}).listen(t)).conn
		for range 20 {
			fixture.Check(t, conn.Invoke(t.Context(), candyv1.CandyService_Solve_FullMethodName, new(candyv1.SolveRequest), new(candyv1.SolveResponse)))
		}
	})
}

func TestHTTPSTurnsTLSOn(t *testing.T) {
	cfg := Config{Addrs: []string{"https://a.test", "b.test:1"}, Token: "t"}
	if err := cfg.readAddresses(); err != nil || cfg.TLS == nil || cfg.Addrs[0] != "a.test:443" {
		t.Errorf("got %+v, %v", cfg, err)
	}
	for _, addrs := range [][]string{{"https://a.test", "http://localhost"}, {"http://a.test"}} {
		if _, err := Dial(Config{Addrs: addrs, Token: "t"}); err == nil {
			t.Errorf("%v was taken", addrs)
		}
	}
}

func TestAServerThatMovesBehindItsNameIsFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pods := map[string]*bufconn.Listener{"192.0.2.1:1": bufconn.Listen(1 << 20), "192.0.2.2:1": new(replica).listen(t)}
		first := new(replica).grpcServer()
		go first.Serve(pods["192.0.2.1:1"])
		var ip atomic.Value
		ip.Store("192.0.2.1")
		var lookups atomic.Int64
		conn, err := Dial(Config{
			Addrs: []string{"candy.test:1"},
			DialOptions: []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, addr string) (net.Conn, error) {
				return pods[addr].DialContext(ctx)
			})},
			lookup: func(_ context.Context, host string) ([]string, error) {
				lookups.Add(1)
				if host != "candy.test" || ip.Load() == "" {
					return nil, errors.New("no such host")
				}
				return []string{ip.Load().(string)}, nil
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		solver := conn.Solver(candy.Extended)
		before := ask(t, solver, 2)
		first.Stop()
		time.AfterFunc(3*time.Second, func() { ip.Store("") })
		time.AfterFunc(15*time.Second, func() { ip.Store("192.0.2.2") })
		if err := errors.Join(before, ask(t, solver, 4)); err != nil || lookups.Load() > 20 {
			t.Errorf("got %v after %d look-ups", err, lookups.Load())
		}
	})
}

func TestAReplyWithNoWholeSolutionIsAnError(t *testing.T) {
	zero := new(int32)
	for i, solution := range []*candyv1.Solution{{Gifts: zero, Rounds: zero, FinalCandies: zero}, nil, {}, {Gifts: zero}, {Rounds: zero, FinalCandies: zero}} {
		synctest.Test(t, func(t *testing.T) {
			r := &replica{reply: &candyv1.SolveResponse{Solution: solution}}
			if _, err := connect(t, r.listen(t)).conn.Solve(t.Context(), []uint16{0}, candy.Extended); (err == nil) != (i == 0) {
				t.Errorf("%v: got %v", solution, err)
			}
		})
	}
}
