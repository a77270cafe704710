package remote

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/wire"
)

// The tests run in synctest bubbles, on connections in memory, so that they use the real time-outs.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A replica answers each case with its first count. With fail, it can end a stream in place of an answer.
type replica struct {
	candyv1.UnimplementedCandyServiceServer
	fail                           func(ctx context.Context, request int64) (end bool, err error)
	requests, answers, openStreams atomic.Int64
	halfClosed                     atomic.Int64
	isOld                          bool
	options                        []grpc.ServerOption
	reply                          *candyv1.SolveResponse
}

func (r *replica) SolveBatch(stream candyv1.CandyService_SolveBatchServer) error {
	r.openStreams.Add(1)
	defer r.openStreams.Add(-1)
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) && stream.Context().Err() == nil {
			r.halfClosed.Add(1)
		}
		if err != nil {
			return nil // The caller has closed the stream, or gone.
		}
		n := r.requests.Add(1)
		if r.fail != nil {
			if end, err := r.fail(stream.Context(), n); end {
				return err
			}
		}
		r.answers.Add(1)
		response := candyv1.SolveBatchResponse{Packed: new(candyv1.PackedResults)}
		counts := request.Packed.Counts
		for _, size := range request.Packed.Sizes {
			response.Packed.Gifts = append(response.Packed.Gifts, int32(binary.LittleEndian.Uint16(counts)))
			counts = counts[2*size:]
		}
		if r.isOld {
			response.Packed = nil
		}
		_ = stream.Send(&response)
	}
}

func (r *replica) Solve(context.Context, *candyv1.SolveRequest) (*candyv1.SolveResponse, error) {
	return r.reply, nil
}

func (r *replica) grpcServer() *grpc.Server {
	pings := grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second})
	server := grpc.NewServer(append(r.options, pings)...)
	candyv1.RegisterCandyServiceServer(server, r)
	return server
}

func (r *replica) listen(t *testing.T) *bufconn.Listener {
	listener := bufconn.Listen(1 << 20)
	server := r.grpcServer()
	go server.Serve(listener)
	t.Cleanup(server.Stop)
	return listener
}

func connect(t *testing.T, listeners ...*bufconn.Listener) solver {
	var cfg Config
	byAddr := map[string]*bufconn.Listener{}
	for i, listener := range listeners {
		addr := fmt.Sprint("replica:", i)
		byAddr[addr] = listener
		cfg.Addrs = append(cfg.Addrs, addr)
	}
	cfg.Dialer = func(ctx context.Context, addr string) (net.Conn, error) { return byAddr[addr].DialContext(ctx) }
	conn, err := Dial(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return solver{conn, candy.Extended}
}

// ask solves a batch of one case, and checks that the answer belongs to that case.
func ask(t *testing.T, solver engine.Solver, count int) error {
	var batch candy.Batch
	batch.Add([]uint16{uint16(count)})
	solutions := make([]candy.Solution, 1)
	err := solver.Solve(t.Context(), &batch, true, solutions)
	if err == nil && int(solutions[0].Gifts) != count {
		t.Errorf("the case %d got the answer %v", count, solutions)
	}
	return err
}

// askMany has ten callers share the solver.
func askMany(t *testing.T, solver engine.Solver, requests int) error {
	errs := make([]error, requests)
	var callers sync.WaitGroup
	for caller := range 10 {
		callers.Go(func() {
			for i := caller; i < requests; i += 10 {
				errs[i] = ask(t, solver, 2*i)
			}
		})
	}
	callers.Wait()
	return errors.Join(errs...)
}

func TestOnlyTheUnansweredIsResent(t *testing.T) {
	for _, ending := range []error{status.Error(codes.Unavailable, "stopping"), nil} {
		synctest.Test(t, func(t *testing.T) {
			flaky := &replica{fail: func(_ context.Context, n int64) (bool, error) { return n%13 == 0, ending }}
			if err := askMany(t, connect(t, flaky.listen(t)), 200); err != nil || flaky.answers.Load() != 200 {
				t.Errorf("%d solved: %v", flaky.answers.Load(), err)
			}
		})
	}
}

func TestEveryReplicaGetsWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var a, b, c replica
		err := askMany(t, connect(t, a.listen(t), b.listen(t), c.listen(t)), 3000)
		if err != nil || min(a.answers.Load(), b.answers.Load(), c.answers.Load()) == 0 {
			t.Errorf("the replicas got %d, %d and %d: %v", a.answers.Load(), b.answers.Load(), c.answers.Load(), err)
		}
	})
}

func TestOnlyUnavailableIsRetriedAndEveryCallerHearsOfAFailure(t *testing.T) {
	for _, code := range []codes.Code{codes.Unavailable, codes.InvalidArgument, codes.Unauthenticated, codes.Internal} {
		synctest.Test(t, func(t *testing.T) {
			r := &replica{fail: func(context.Context, int64) (bool, error) { return true, status.Error(code, "no") }}
			solver := connect(t, r.listen(t))
			start := time.Now()
			err := ask(t, solver, 2)
			if status.Code(err) != code || (time.Since(start) >= answerTimeout) != (code == codes.Unavailable) {
				t.Errorf("%v: got %v after %v", code, err, time.Since(start))
			}
			if err := askMany(t, solver, 10); len(err.(interface{ Unwrap() []error }).Unwrap()) != 10 {
				t.Errorf("%v: got %v", code, err)
			}
		})
	}
}

func TestACallEndsNormallyAndLeavesNoStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r replica
		if err := ask(t, connect(t, r.listen(t)), 2); err != nil || r.halfClosed.Load() != 1 || r.openStreams.Load() != 0 {
			t.Errorf("%d streams ended normally, and %d are open: %v", r.halfClosed.Load(), r.openStreams.Load(), err)
		}
	})
}

func TestAnOldServerIsNamedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &replica{isOld: true}
		if err := ask(t, connect(t, r.listen(t)), 2); err == nil || !strings.Contains(err.Error(), "upgrade") || r.requests.Load() != 1 {
			t.Errorf("got %v after %d requests", err, r.requests.Load())
		}
	})
}

func TestASlowReplicaGetsLessWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		taking := func(d time.Duration) *replica {
			return &replica{fail: func(context.Context, int64) (bool, error) { time.Sleep(d); return false, nil }}
		}
		slow, fast := taking(10*time.Second), taking(time.Second)
		if err := askMany(t, connect(t, slow.listen(t), fast.listen(t)), 500); err != nil || fast.answers.Load() < 3*slow.answers.Load() {
			t.Errorf("they got %d and %d: %v", slow.answers.Load(), fast.answers.Load(), err)
		}
	})
}

func TestALargeBatchBecomesSeveralRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r replica
		var batch candy.Batch
		for i := range 2*wire.MaxCases + 1 {
			batch.Add([]uint16{uint16(i)})
		}
		solutions := make([]candy.Solution, batch.Len())
		if err := connect(t, r.listen(t)).Solve(t.Context(), &batch, true, solutions); err != nil {
			t.Fatal(err)
		}
		for i, s := range solutions {
			if int(s.Gifts) != i || r.requests.Load() != 3 {
				t.Fatalf("case %d got %v, in %d requests", i, s, r.requests.Load())
			}
		}
	})
}

// The proxy is an HTTP/2 server that cuts its first stream, and then serves the replica.
func TestAStreamThatAProxyCutIsRetried(t *testing.T) {
	for name, cut := range map[string]func(http.ResponseWriter){
		"reset":          func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"no trailers":    func(http.ResponseWriter) {},
		"half a message": func(w http.ResponseWriter) { _, _ = w.Write([]byte("\x00\x00\x00\x00\x09abc")) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var streams atomic.Int64
			backend := new(replica).grpcServer()
			proxy := &http.Server{Protocols: new(http.Protocols)}
			proxy.Protocols.SetUnencryptedHTTP2(true)
			proxy.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				if streams.Add(1) > 1 {
					backend.ServeHTTP(w, request)
					return
				}
				w.Header().Set("Content-Type", "application/grpc")
				_ = http.NewResponseController(w).Flush()
				cut(w)
			})
			listener := bufconn.Listen(1 << 20)
			go proxy.Serve(listener)
			t.Cleanup(func() { _ = proxy.Close() })
			if err := ask(t, connect(t, listener), 2); err != nil || streams.Load() != 2 {
				t.Errorf("%s: %v after %d streams", name, err, streams.Load())
			}
		})
	}
}
