package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"golang.org/x/net/http2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/test/bufconn"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
)

func TestAtTheCapAnIdleConnectionYieldsToANewOne(t *testing.T) {
	with(t, Config{MaxConnections: 10}, func(t *testing.T, r *rig) {
		oldest := r.stream()
		fixture.Check(t, oldest.Send(largeRequest()))
		fixture.Must(oldest.Recv())(t)
		for range 30 {
			defer fixture.Must(r.listener.Dial())(t).Close()
		}
		fixture.Must(healthOf(r.dial()))(t)
		fixture.Check(t, oldest.Send(sampleBatch))
		fixture.Must(oldest.Recv())(t)
		if closed := testutil.ToFloat64(r.metrics.refusals.WithLabelValues("connections")); closed != 22 || r.limits.Connections() != 10 {
			t.Errorf("%v were closed, and %d are open", closed, r.limits.Connections())
		}
	})
}

func TestOnlySilentConnectionsAreClosed(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		r.solvesSample(t.Context())
		for _, listener := range []*bufconn.Listener{r.listener, startWeb(r, 1, false).listener} {
			start := time.Now()
			_, _ = io.ReadAll(fixture.Must(listener.Dial())(t))
			if time.Since(start).Round(5*time.Second) != 10*time.Minute {
				t.Errorf("a silent connection lasted %v", time.Since(start))
			}
		}
		synctest.Wait()
		if r.limits.Connections() != 1 {
			t.Errorf("%d are open", r.limits.Connections())
		}
	})
}

func TestACallerMayPingEachSecond(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		conn := fixture.Must(r.listener.Dial())(t)
		defer conn.Close()
		fixture.Must(io.WriteString(conn, http2.ClientPreface))(t)
		framer := http2.NewFramer(conn, conn)
		fixture.Check(t, framer.WriteSettings())
		for answered := 0; answered < 30; {
			time.Sleep(time.Second)
			fixture.Check(t, framer.WritePing(false, [8]byte{}))
			if _, isPing := fixture.Must(framer.ReadFrame())(t).(*http2.PingFrame); isPing {
				answered++
			}
		}
	})
}

func TestAnOldConnectionIsReplacedButItsCallsGoOn(t *testing.T) {
	for _, version := range []int{1, 2} {
		with(t, Config{MaxConnectionAge: time.Minute}, func(t *testing.T, r *rig) {
			w := startWeb(r, version, false)
			stream := r.stream()
			var reused []bool
			trace := &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { reused = append(reused, info.Reused) }}
			for range 4 {
				response := fixture.Must(w.send(httptrace.WithClientTrace(t.Context(), trace), "/solve", text(sampleText)))(t)
				fixture.Must(io.ReadAll(response.Body))(t)
				time.Sleep(40 * time.Second)
			}
			time.Sleep(time.Hour)
			r.solvesSample(t.Context())
			fixture.Check(t, stream.Send(sampleBatch))
			fixture.Must(stream.Recv())(t)
			if !slices.Equal(reused, []bool{false, true, true, false}) || r.limits.Connections() != 2 {
				t.Errorf("HTTP/%d reused %v, and %d connections are open", version, reused, r.limits.Connections())
			}
		})
	}
}

// A freezer is the connection of a process that can be stopped: its system still takes what is sent to it.
type freezer struct {
	net.Conn
	frozen *atomic.Bool
}

func (f freezer) Write(b []byte) (int, error) {
	if f.frozen.Load() {
		return len(b), nil
	}
	return f.Conn.Write(b)
}

func TestAnOldConnectionKeepsItsCallsUnlessItsCallerFreezes(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		var frozen atomic.Bool
		var dials atomic.Int64
		r.CandyServiceClient = candyv1.NewCandyServiceClient(r.dial(grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			dials.Add(1)
			conn, err := r.listener.DialContext(ctx)
			return freezer{conn, &frozen}, err
		})))
		stream := r.stream()
		time.Sleep(10 * time.Minute)
		fixture.Check(t, stream.Send(sampleBatch))
		fixture.Must(stream.Recv())(t)
		r.solvesSample(t.Context())
		if dials.Load() != 1 {
			t.Errorf("the caller connected %d times", dials.Load())
		}
		frozen.Store(true)
		time.Sleep(9 * time.Minute)
		r.wantHeld(r.limits.Streams, 1, 0)
		time.Sleep(62 * time.Second)
		r.wantHeld(r.limits.Streams, 0, 0)
	})
}

// A failingListener fails with each of its errors first.
type failingListener struct {
	net.Listener
	errs []error
}

func (l *failingListener) Accept() (net.Conn, error) {
	err := l.errs[0]
	l.errs = l.errs[1:]
	return nil, err
}

func TestServeOutlastsAShortageOfDescriptors(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		shortage := &net.OpError{Op: "accept", Err: syscall.EMFILE}
		if err := r.Serve(&failingListener{bufconn.Listen(1), []error{shortage, shortage, io.ErrClosedPipe}}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	})
}

func TestShutdownAnswersWhatWasAcceptedAndWaitsForNobody(t *testing.T) {
	with(t, Config{Workers: 1}, func(t *testing.T, r *rig) {
		defer fixture.Must(r.listener.Dial())(t).Close()
		idle := r.stream()
		busy := r.stream()
		watch := fixture.Must(grpc_health_v1.NewHealthClient(r.conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{}))(t)
		fixture.Must(watch.Recv())(t)
		reflection := fixture.Must(grpc_reflection_v1.NewServerReflectionClient(r.conn).ServerReflectionInfo(t.Context()))(t)
		release := r.occupy(r.service.Workers)
		request := largeRequest()
		const accepted = 8
		for range accepted {
			fixture.Check(t, busy.Send(request))
		}
		synctest.Wait()

		start := time.Now()
		stopped := make(chan error)
		go func() { stopped <- r.Shutdown(t.Context()) }()
		if status := fixture.Must(watch.Recv())(t).Status; status != notServing {
			t.Errorf("health is %v", status)
		}
		for _, stream := range []grpc.ClientStream{idle, watch, reflection} {
			wantCode(t, stream.RecvMsg(new(candyv1.SolveBatchResponse)), codes.Unavailable)
		}
		release()
		for range accepted {
			if results := fixture.Must(busy.Recv())(t).Results; len(results) != len(request.Cases) {
				t.Errorf("%d results", len(results))
			}
		}
		_, err := busy.Recv()
		wantCode(t, err, codes.Unavailable)
		fixture.Check(t, <-stopped)
		if time.Since(start) > 2*time.Second {
			t.Errorf("it took %v", time.Since(start))
		}
	})
}

func TestShutdownCutsOffAtItsDeadline(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		r.deaf(1)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		defer cancel()
		if err := r.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}

func TestCallsAreServedDuringTheDrainDelay(t *testing.T) {
	with(t, Config{DrainDelay: 5 * time.Second}, func(t *testing.T, r *rig) {
		go r.Shutdown(t.Context())
		time.Sleep(4 * time.Second)
		r.stream()
		if status := fixture.Must(healthOf(r.dial()))(t); status != notServing {
			t.Errorf("health is %v", status)
		}
		time.Sleep(2 * time.Second)
		_, err := r.Solve(t.Context(), sample)
		wantCode(t, err, codes.Unavailable)
	})
}
