//go:build unix

package e2e

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

func dial(t testing.TB, addr string, options ...grpc.DialOption) *grpc.ClientConn {
	conn := fixture.Must(grpc.NewClient(addr, append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(64<<10),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec)))...))(t)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func raw(b []byte) *wire.Message { return &wire.Message{Data: mem.BufferSlice{mem.SliceBuffer(b)}} }

var sampleRequest = &candyv1.SolveRequest{Candies: []int32{2, 2, 4}}

func BenchmarkSolveAgainstHealthCheck(b *testing.B) {
	conn := dial(b, candyd(b).addr)
	solver := candyv1.NewCandyServiceClient(conn)
	health := grpc_health_v1.NewHealthClient(conn)
	request := &candyv1.SolveRequest{Candies: randomCounts(rand.New(rand.NewPCG(1, 1)), 51)}
	const callers = 64
	const calls = 50
	many := func(call func()) func() {
		return func() {
			var wg sync.WaitGroup
			for range callers {
				wg.Go(func() {
					for range calls {
						call()
					}
				})
			}
			wg.Wait()
		}
	}
	s := inTurns(b,
		many(func() { fixture.Must(solver.Solve(b.Context(), request))(b) }),
		many(func() { fixture.Must(health.Check(b.Context(), &grpc_health_v1.HealthCheckRequest{}))(b) }))
	b.ReportMetric(callers*calls/s[0], "calls/s")
	b.ReportMetric(100*s[1]/s[0], "%-of-Check")
}

func randomCounts(rng *rand.Rand, n int) []int32 {
	counts := make([]int32, n)
	for i := range counts {
		counts[i] = 2 + 2*rng.Int32N(500)
	}
	return counts
}

// pump sends a request so many times on one stream, and reads the responses.
func pump(ctx context.Context, conn *grpc.ClientConn, request []byte, times int) error {
	stream, err := candyv1.NewCandyServiceClient(conn).SolveBatch(ctx)
	if err != nil {
		return err
	}
	var sending sync.WaitGroup
	defer sending.Wait()
	sending.Go(func() {
		for i := 0; i < times && stream.SendMsg(raw(request)) == nil; i++ {
		}
		_ = stream.CloseSend()
	})
	for range times {
		var response wire.Message
		if err := stream.RecvMsg(&response); err != nil {
			return err
		}
		response.Data.Free()
	}
	return nil
}

// BenchmarkRequestSize is the cost of a case, encoded as generated code would, by how many share a request.
func BenchmarkRequestSize(b *testing.B) {
	conn := dial(b, candyd(b).addr)
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1, 64, 1024, wire.MaxCases} {
		request := &candyv1.SolveBatchRequest{GiftsOnly: true}
		for i := range size {
			request.Cases = append(request.Cases, &candyv1.Case{Candies: randomCounts(rng, 3+(48+i*37)%97)})
		}
		encoded := fixture.Must(proto.Marshal(request))(b)
		times := min(10_000, 200_000/size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportMetric(1e9*inTurns(b, func() { fixture.Check(b, pump(b.Context(), conn, encoded, times)) })[0]/float64(size*times), "ns/case")
		})
	}
}

// BenchmarkLatencyUnderLoad times small calls while four streams of the slowest cases keep every worker busy.
func BenchmarkLatencyUnderLoad(b *testing.B) {
	addr := candyd(b).addr
	solver := candyv1.NewCandyServiceClient(dial(b, addr))
	bulk := dial(b, addr)
	step := &candyv1.Case{Candies: append(slices.Repeat([]int32{60_000}, 3000), make([]int32, 7000)...)}
	heavy := fixture.Must(proto.Marshal(&candyv1.SolveBatchRequest{Limits: candyv1.Limits_LIMITS_EXTENDED, Cases: slices.Repeat([]*candyv1.Case{step}, 8)}))(b)
	var idle, loaded []time.Duration
	measure := func(times []time.Duration) []time.Duration {
		for range 1000 {
			time.Sleep(time.Millisecond)
			asked := time.Now()
			fixture.Must(solver.Solve(b.Context(), sampleRequest))(b)
			times = append(times, time.Since(asked))
		}
		return times
	}
	for b.Loop() {
		idle = measure(idle)
		ctx, cancel := context.WithCancel(b.Context())
		var streams sync.WaitGroup
		for range 4 {
			streams.Go(func() { _ = pump(ctx, bulk, heavy, 10_000) })
		}
		loaded = measure(loaded)
		cancel()
		streams.Wait()
	}
	p99 := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)*99/100].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e3*p99(idle), "idle-p99-ms")
	b.ReportMetric(p99(loaded)/p99(idle), "x-idle-p99")
}

// BenchmarkCasesAgainstPacked is the server's CPU for the same cases in both forms.
func BenchmarkCasesAgainstPacked(b *testing.B) {
	d := candyd(b)
	conn := dial(b, d.addr)
	rng := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{1024, wire.MaxCases} {
		var cases []*candyv1.Case
		packed := new(candyv1.PackedCases)
		for range size {
			counts := randomCounts(rng, 3+rng.IntN(97))
			cases = append(cases, &candyv1.Case{Candies: counts})
			packed.Sizes = append(packed.Sizes, uint32(len(counts)))
			for _, count := range counts {
				packed.Counts = binary.LittleEndian.AppendUint16(packed.Counts, uint16(count))
			}
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			times := 2_000_000 / size
			var cpu [2]float64
			for b.Loop() {
				for i, request := range []*candyv1.SolveBatchRequest{{GiftsOnly: true, Cases: cases}, {GiftsOnly: true, Packed: packed}} {
					before := cpuSeconds(b, d)
					fixture.Check(b, pump(b.Context(), conn, fixture.Must(proto.Marshal(request))(b), times))
					cpu[i] += cpuSeconds(b, d) - before
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e9*cpu[1]/float64(b.N*times*size), "packed-ns/case")
			b.ReportMetric(cpu[0]/cpu[1], "x-CPU-of-packed")
		})
	}
}
