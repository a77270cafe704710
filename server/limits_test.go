package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	_ "google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

const (
	solveMethod   = candyv1.CandyService_Solve_FullMethodName
	batchMethod   = candyv1.CandyService_SolveBatch_FullMethodName
	checkMethod   = grpc_health_v1.Health_Check_FullMethodName
	watchMethod   = grpc_health_v1.Health_Watch_FullMethodName
	reflectMethod = grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName
)

// Refusals make a response that is far larger than its request, and than the caller's window.
var refusals = &candyv1.SolveBatchRequest{Cases: slices.Repeat([]*candyv1.Case{{}}, 4000)}

func TestStreamsPastTheCapAreRefused(t *testing.T) {
	with(t, Config{MaxStreams: 2}, func(t *testing.T, r *rig) {
		first := r.stream()
		r.stream()
		asked := time.Now()
		_, err := fixture.Must(r.SolveBatch(t.Context()))(t).Recv()
		wantFull(t, err)
		if !strings.Contains(err.Error(), "cap of 2 batch streams") || time.Since(asked) > time.Second {
			t.Errorf("got %v after %v", err, time.Since(asked))
		}
		next := fixture.Must(r.SolveBatch(t.Context()))(t)
		r.wantHeld(r.limits.Streams, 2, 1)
		fixture.Check(t, errors.Join(first.CloseSend(), next.Send(sampleBatch)))
		fixture.Must(next.Recv())(t)
	})
}

func TestARefusalIsSeenByStockClientsAndByOperators(t *testing.T) {
	registry := prometheus.NewRegistry()
	with(t, Config{MaxStreams: 1, Metrics: registry}, func(t *testing.T, r *rig) {
		holder := r.stream()
		refused := fixture.Must(r.SolveBatch(t.Context()))(t)
		synctest.Wait()
		if got := totals(t, registry); got["candy_waiting_calls"] != 1 || got["candy_connections"] != 1 || got["candy_open_streams"] != 1 || got["candy_bytes_in_flight"] == 0 {
			t.Errorf("got %v", got)
		}
		_, err := refused.Recv()
		delay, _ := wire.RetryDelay(err)
		if got := refused.Trailer().Get("grpc-retry-pushback-ms"); !slices.Equal(got, []string{fmt.Sprint(delay.Milliseconds())}) || testutil.ToFloat64(r.metrics.refusals.WithLabelValues("streams")) != 1 {
			t.Errorf("got %v beside %v, and %v", got, delay, totals(t, registry))
		}

		page := fixture.Must(os.ReadFile("../docs/production.md"))(t)
		manual := string(regexp.MustCompile("(?s)```json(.*?)```").FindSubmatch(page)[1])
		retried := fixture.Must(candyv1.NewCandyServiceClient(r.dial(grpc.WithDefaultServiceConfig(manual))).SolveBatch(t.Context()))(t)
		time.AfterFunc(3*time.Second, func() { _ = holder.CloseSend() })
		fixture.Check(t, retried.Send(sampleBatch))
		fixture.Must(retried.Recv())(t)
	})
}

func TestIdleAndSilentCallsHoldNobodyUp(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		var ended atomic.Int64
		for _, method := range []string{solveMethod, checkMethod, watchMethod, reflectMethod, batchMethod, textMethod, attemptsMethod} {
			for range 300 {
				call := r.open(r.conn, method)
				go func() {
					_ = call.RecvMsg(new(wire.Message))
					ended.Add(1)
				}()
			}
		}
		time.Sleep(15 * time.Minute)
		asked := time.Now()
		r.solvesSample(t.Context())
		r.stream()
		fixture.Must(healthOf(r.conn))(t)
		fixture.Must(r.Check(t.Context(), &candyv1.CheckRequest{}))(t)
		if time.Since(asked) > 0 || ended.Load() > 0 {
			t.Errorf("others waited for %v, and %d calls ended", time.Since(asked), ended.Load())
		}
	})
}

func TestHealthAndASmallSolveTakeNoTurn(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		for range 16 {
			defer w.take(w.limits.Solving.Small)()
		}
		defer fixture.Must(w.limits.Solving.Large.Acquire(t.Context(), wire.MaxMessage))(t)()
		packed := fixture.Must(io.ReadAll(gzipped(t, "\x0a\x03\x02\x02\x04")))(t)
		w.want("200 \x00", solveMethod, text("\x01\x00\x00\x00"+string([]byte{byte(len(packed))})+string(packed)), "Content-Type", "application/grpc-web+proto", "Grpc-Encoding", "gzip")
		w.solvesSample(t.Context(), grpc.UseCompressor("gzip"))
		fixture.Must(healthOf(w.conn))(t)
		w.want("200 ", solveMethod, gzipped(t, `{"candies":[2,2,4]}`), "Content-Encoding", "gzip")
	})
}

// hasRefused reports whether any caller has been turned away.
func (r *rig) hasRefused() bool {
	return testutil.ToFloat64(r.metrics.refusals.WithLabelValues("memory")) > 0
}

func TestWhenMemoryIsShortAStalledCallIsToldToComeBack(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		var isShort atomic.Bool
		w.fakeMemory(func() bool { return isShort.Load() && !w.hasRefused() })
		small := w.stream()
		large := fixture.Must(candyv1.NewCandyServiceClient(w.dial()).SolveBatch(t.Context()))(t)
		fixture.Check(t, large.Send(largeRequest()))
		fixture.Must(large.Recv())(t)
		unread := w.deaf(1)
		answers := make(chan string)
		for _, path := range []string{"/solve", textMethod} {
			go func() { answers <- w.post(path, dripping(t, largeText.Input, time.Hour)) }()
		}
		time.Sleep(time.Minute + 100*time.Millisecond) // At the full minute, a ping shows each caller active.
		isShort.Store(true)
		_, err := large.Recv()
		wantFull(t, err)
		for range 2 {
			if got := <-answers; !strings.HasPrefix(got, "503 1") || !strings.Contains(got, "max-memory") {
				t.Errorf("got %q", got)
			}
		}
		time.Sleep(time.Second)
		_, err = unread.Recv()
		wantCode(t, err, codes.Unavailable)
		fixture.Check(t, small.Send(sampleBatch))
		fixture.Must(small.Recv())(t)
	})
}

func TestUnpackingALargeRequestTakesATurn(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		release := fixture.Must(w.limits.Solving.Large.Acquire(t.Context(), wire.MaxMessage))(t)
		refused := make(chan error)
		go func() {
			_, err := w.Solve(t.Context(), &candyv1.SolveRequest{Candies: make([]int32, wire.MaxMessage)}, grpc.UseCompressor("gzip"))
			refused <- err
		}()
		go w.post(solveMethod, gzipped(t, largeText.Input), "Content-Encoding", "gzip")
		w.wantHeld(w.limits.Solving.Large, 1, 2)
		release()
		wantCode(t, <-refused, codes.ResourceExhausted)
	})
}

func TestCapsOnOneCall(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		_, err := fixture.Must(grpc_health_v1.NewHealthClient(r.conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: strings.Repeat("x", 1024)}))(t).Recv()
		wantCode(t, err, codes.InvalidArgument)
		_, err = r.Solve(metadata.AppendToOutgoingContext(t.Context(), "filler", strings.Repeat("x", 16<<10)), sample)
		wantCode(t, err, codes.Internal)
		_, err = r.Solve(t.Context(), &candyv1.SolveRequest{Candies: make([]int32, 4<<20)})
		wantCode(t, err, codes.ResourceExhausted)
	})
}

func TestACallThatWaitsCanSendOneWindow(t *testing.T) {
	with(t, Config{MaxStreams: 1}, func(t *testing.T, r *rig) {
		r.stream()
		var sent atomic.Int64
		r.flood(1, batchMethod, func(call grpc.ClientStream) {
			for sent.Load() < 4096 && call.SendMsg(raw(make([]byte, 1<<10))) == nil {
				sent.Add(1)
			}
		})
		synctest.Wait()
		// The caller's gRPC holds 64 KiB too.
		if sent.Load() < 2000 || sent.Load() > 2200 {
			t.Errorf("it sent %d KiB", sent.Load())
		}
	})
}

// deaf sends requests on a connection of its own, and does not read.
func (r *rig) deaf(requests int) batchStream {
	stream := fixture.Must(candyv1.NewCandyServiceClient(r.dial()).SolveBatch(r.t.Context()))(r.t)
	go func() {
		for range requests {
			_ = stream.Send(refusals)
		}
		_ = stream.CloseSend()
	}()
	synctest.Wait()
	return stream
}

func TestACallerThatDoesNotReadSlowsOnlyItself(t *testing.T) {
	with(t, Config{Workers: 2}, func(t *testing.T, r *rig) {
		const requests = 20
		stream := r.deaf(requests)
		r.stream()
		r.solvesSample(t.Context())
		if taken := int(r.metrics.refused.Load()) / len(refusals.Cases); taken != 9 {
			t.Errorf("the server took %d requests", taken)
		}
		for range requests {
			fixture.Must(stream.Recv())(t)
		}
		if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
			t.Errorf("the stream ended with %v", err)
		}
	})
}

func TestLargeRequestsAreSolvedAFewAtATime(t *testing.T) {
	with(t, Config{Workers: 1}, func(t *testing.T, r *rig) {
		defer r.occupy(r.service.Workers)()
		request := largeRequest()
		for range 11 {
			fixture.Check(t, r.stream().Send(request))
		}
		r.wantHeld(r.limits.Solving.Large, 8, 3)
	})
}

func TestACancelledStreamLeavesItsPlace(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		// The cancellation must meet a response on its way into gRPC's queue, which is rare.
		for range 3000 {
			ctx, cancel := context.WithCancel(t.Context())
			stream := fixture.Must(r.SolveBatch(ctx))(t)
			for range 8 {
				fixture.Check(t, stream.Send(sampleBatch))
			}
			fixture.Must(stream.Recv())(t)
			cancel()
		}
		r.wantHeld(r.limits.Streams, 0, 0)
	})
}
