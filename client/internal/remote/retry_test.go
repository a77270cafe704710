package remote

import (
	"context"
	"errors"
	"net"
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

func TestASlowServerIsWaitedForIfItIsHealthy(t *testing.T) {
	for _, healthy := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := &replica{healthy: healthy, fail: func(ctx context.Context, _ int64) (bool, error) {
				select {
				case <-time.After(time.Minute):
				case <-ctx.Done():
				}
				return false, nil
			}}
			if err := ask(t, connect(t, r.listen(t)), 2); (err == nil) != healthy {
				t.Errorf("healthy is %v: got %v", healthy, err)
			}
		})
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
		solver := conn.NewSolver(t.Context(), candy.Extended)
		defer solver.Close()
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
