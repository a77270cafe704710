package server

import (
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

// The tests run in synctest bubbles, on connections in memory, so that they use the real caps and time-outs.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A rig is a server, and a generated client of it.
type rig struct {
	*Server
	candyv1.CandyServiceClient
	candyv1.JudgeServiceClient
	t        *testing.T
	listener *bufconn.Listener
	conn     *grpc.ClientConn
}

// with runs a test against a new server.
func with(t *testing.T, cfg Config, test func(t *testing.T, r *rig)) {
	synctest.Test(t, func(t *testing.T) { test(t, start(t, fixture.Must(New(cfg))(t))) })
}

func start(t *testing.T, s *Server) *rig {
	r := &rig{Server: s, t: t, listener: bufconn.Listen(16 << 10)}
	// The limits' timer keeps fake time going, so the bubble would not see that a test is stuck.
	stuck := time.AfterFunc(24*time.Hour, func() { panic(t.Name() + " is stuck") })
	t.Cleanup(func() { stuck.Stop() })
	served := make(chan error, 1)
	go func() { served <- r.Serve(r.listener) }()
	t.Cleanup(func() {
		if err := r.Shutdown(context.Background()); err != nil || <-served != nil {
			t.Errorf("Shutdown: %v", err)
		}
		l := r.limits
		for _, limiter := range []*limit.Limiter{l.Streams, l.Solving.Small, l.Solving.Large, l.Judging.Small, l.Judging.Large} {
			r.wantHeld(limiter, 0, 0)
		}
	})
	r.conn = r.dial()
	r.CandyServiceClient = candyv1.NewCandyServiceClient(r.conn)
	r.JudgeServiceClient = candyv1.NewJudgeServiceClient(r.conn)
	return r
}

// dial makes a connection whose small windows soon stop a server that writes to a caller that does not read.
func (r *rig) dial(options ...grpc.DialOption) *grpc.ClientConn {
	conn := fixture.Must(grpc.NewClient("passthrough:server", append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(64 << 10),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec)),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return r.listener.DialContext(ctx) }),
	}, options...)...))(r.t)
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// wantHeld waits until nothing more happens without time passing, and checks a limiter.
func (r *rig) wantHeld(l *limit.Limiter, held, waiting int) {
	r.t.Helper()
	synctest.Wait()
	if l.Held() != held || l.Waiting() != waiting {
		r.t.Errorf("%d held and %d waiting, want %d and %d", l.Held(), l.Waiting(), held, waiting)
	}
}

// take takes a place in a limiter, until release is called.
func (r *rig) take(l *limit.Limiter) (release func()) {
	return fixture.Must(l.Acquire(r.t.Context(), 1))(r.t)
}

func (r *rig) holdDiagnosis() (release func()) {
	fixture.Check(r.t, r.service.Diagnoses.Acquire(r.t.Context(), 1))
	return func() { r.service.Diagnoses.Release(1) }
}

type batchStream = grpc.BidiStreamingClient[candyv1.SolveBatchRequest, candyv1.SolveBatchResponse]

// stream opens a batch stream, and waits until the server has answered on it.
func (r *rig) stream() batchStream {
	stream := fixture.Must(r.SolveBatch(r.t.Context()))(r.t)
	fixture.Check(r.t, stream.Send(sampleBatch))
	fixture.Must(stream.Recv())(r.t)
	return stream
}

// open starts a call of any method, and sends nothing.
func (r *rig) open(conn *grpc.ClientConn, method string) grpc.ClientStream {
	return fixture.Must(conn.NewStream(r.t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method))(r.t)
}

// flood opens so many calls, a hundred on each connection. It gives each to act, in a goroutine.
func (r *rig) flood(calls int, method string, act func(grpc.ClientStream)) {
	var acting sync.WaitGroup
	r.t.Cleanup(acting.Wait)
	var conn *grpc.ClientConn
	for i := range calls {
		if i%100 == 0 {
			conn = r.dial()
		}
		stream := r.open(conn, method)
		acting.Go(func() { act(stream) })
	}
}

func (r *rig) solvesSample(ctx context.Context, options ...grpc.CallOption) {
	r.t.Helper()
	if response, err := r.Solve(ctx, sample, options...); err != nil || response.GetSolution().GetGifts() != 4 {
		r.t.Fatalf("Solve: %v, %v", response, err)
	}
}

func healthOf(conn *grpc.ClientConn) (grpc_health_v1.HealthCheckResponse_ServingStatus, error) {
	response, err := grpc_health_v1.NewHealthClient(conn).Check(context.Background(), &grpc_health_v1.HealthCheckRequest{})
	return response.GetStatus(), err
}

func raw(b []byte) *wire.Message { return &wire.Message{Data: mem.BufferSlice{mem.SliceBuffer(b)}} }

var (
	sample      = &candyv1.SolveRequest{Candies: []int32{2, 2, 4}}
	sampleBatch = &candyv1.SolveBatchRequest{Cases: []*candyv1.Case{{Candies: sample.Candies}}}
)

func randomRequest(rng *rand.Rand, cases int) (*candyv1.SolveBatchRequest, []candy.Solution) {
	request := new(candyv1.SolveBatchRequest)
	solutions := make([]candy.Solution, cases)
	for i := range cases {
		counts := make([]int32, 3+rng.IntN(30))
		for child := range counts {
			counts[child] = 2 + 2*rng.Int32N(10)
		}
		circle, _ := candy.Admit(nil, counts, candy.Judge)
		request.Cases = append(request.Cases, &candyv1.Case{Candies: counts})
		solutions[i] = candy.Play(circle)
	}
	return request, solutions
}

// largeRequest needs a turn and a worker for large requests.
func largeRequest() *candyv1.SolveBatchRequest {
	request, _ := randomRequest(rand.New(rand.NewPCG(1, 1)), 3500)
	return request
}

func wantCode(t *testing.T, err error, code codes.Code) {
	t.Helper()
	if status.Code(err) != code {
		t.Fatalf("got %v, want %v", err, code)
	}
}

func wantFull(t *testing.T, err error) {
	t.Helper()
	if delay, full := wire.RetryDelay(err); !full || delay <= 0 {
		t.Fatalf("got %v, want UNAVAILABLE with RetryInfo", err)
	}
}

// fakeMemory replaces the heap. It is short for as long as isShort says.
func (r *rig) fakeMemory(isShort func() bool) {
	size := func() int64 {
		if isShort() {
			return r.limits.MaxMemory * 5 / 6 // Small reads still go on.
		}
		return 0
	}
	r.limits.Heap = limit.Heap{Size: size, Collect: func() {}}
}

// occupy takes every worker of a pool, until release is called.
func (r *rig) occupy(pool *engine.Local) (release func()) {
	var taken []*kernel.Solver
	for range pool.Size() {
		taken = append(taken, fixture.Must(pool.Get(r.t.Context()))(r.t))
	}
	return func() {
		for _, w := range taken {
			pool.Put(w)
		}
	}
}
