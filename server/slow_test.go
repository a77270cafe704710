package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/encoding/protojson"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
)

// dialSlowly returns a connection that carries so many bytes a second in each direction.
// The buffer on the caller's side holds a whole upload: HTTP/2 writes under a mutex, which would stop fake time.
func dialSlowly(ctx context.Context, l *bufconn.Listener, rate int) (net.Conn, error) {
	far, err := l.DialContext(ctx)
	if err != nil {
		return nil, err
	}
	pump := func(to, from net.Conn) {
		defer to.Close()
		piece := make([]byte, 4<<10)
		for n, err := from.Read(piece); err == nil; n, err = from.Read(piece) {
			time.Sleep(time.Duration(n) * time.Second / time.Duration(rate))
			if _, err := to.Write(piece[:n]); err != nil {
				return
			}
		}
	}
	link := bufconn.Listen(1 << 20)
	go func() {
		near, _ := link.Accept()
		go pump(far, near)
		pump(near, far)
	}()
	return link.Dial()
}

func (r *rig) slowConn(rate int) *grpc.ClientConn {
	r.t.Cleanup(func() { time.Sleep(2 * time.Minute) }) // The link's pauses must end.
	return r.dial(grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dialSlowly(ctx, r.listener, rate) }))
}

const honestRate = 32_000

var (
	// Each of these takes more than 15 s at that rate.
	longUpload   = "#" + strings.Repeat("-", 600_000) + "\n" + sampleText
	longDownload = &candyv1.TraceRequest{Limits: candyv1.Limits_LIMITS_EXTENDED}
)

func init() {
	for child := range 250 {
		longDownload.Candies = append(longDownload.Candies, int32(60_000+child/200*4000))
	}
}

// together runs more callers at once than the judge has turns. None may fail, even to be told to come back.
func together(t *testing.T, call func() error) {
	var callers sync.WaitGroup
	start := time.Now()
	for range 20 {
		callers.Go(func() {
			if err := call(); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if time.Since(start) < 16*time.Second {
		t.Errorf("they took only %v, which is not slow", time.Since(start))
	}
}

func TestSlowCallersOverGRPCAllFinish(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		shared := r.slowConn(honestRate)
		for _, conn := range []func() *grpc.ClientConn{func() *grpc.ClientConn { return r.slowConn(honestRate) }, func() *grpc.ClientConn { return shared }} {
			together(t, func() error {
				_, err := candyv1.NewJudgeServiceClient(conn()).SolveText(t.Context(), &candyv1.SolveTextRequest{Input: longUpload})
				return err
			})
			together(t, func() error {
				_, err := candyv1.NewJudgeServiceClient(conn()).Trace(t.Context(), longDownload)
				return err
			})
		}
	})
}

func TestSlowCallersOverHTTPAllFinish(t *testing.T) {
	game := string(fixture.Must(protojson.Marshal(longDownload))(t))
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		for path, body := range map[string]string{"/solve": longUpload, traceMethod: game} {
			together(t, func() error {
				transport := w.client.Transport.(*http.Transport).Clone()
				transport.HTTP2 = nil
				transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
					return dialSlowly(ctx, w.listener, honestRate)
				}
				defer transport.CloseIdleConnections()
				response, err := (&http.Client{Transport: transport}).Post("http://server"+path, "application/json", text(body))
				if err != nil {
					return err
				}
				defer response.Body.Close()
				got, err := io.ReadAll(response.Body)
				if response.StatusCode != http.StatusOK {
					return errors.New(string(got))
				}
				return err
			})
		}
	})
}

func TestAnySpeedWillDo(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		slow := candyv1.NewJudgeServiceClient(r.slowConn(1500))
		fixture.Must(slow.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: longUpload}))(t)
		fixture.Must(slow.Trace(t.Context(), longDownload))(t)
		startWeb(r, 1, false).want("200 4", "/solve", io.MultiReader(io.LimitReader(dripping(t, "", 9*time.Minute), 5), text(sampleText)))
	})
}

func TestSlowCallersHoldUpNoCallToTheJudge(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		trickle := w.slowConn(4000)
		var calls []grpc.ClientStream
		for range 30 {
			calls = append(calls, w.open(trickle, attemptsMethod))
			go w.post("/solve", dripping(t, largeText.Input, time.Second))
			go w.post(attemptsMethod, dripping(t, largeText.Input, time.Second))
			synctest.Wait()
		}
		for _, call := range calls {
			go call.SendMsg(&candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{Input: longUpload}}})
		}
		time.Sleep(time.Minute)
		asked := time.Now()
		fixture.Must(w.Check(t.Context(), &candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{Input: longUpload}}}))(t)
		w.want("200 4", "/solve", text(longUpload))
		if time.Since(asked) > 0 {
			t.Errorf("they waited for %v", time.Since(asked))
		}
	})
}
