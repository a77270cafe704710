package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/test/bufconn"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

// A web is a rig that also serves HTTP, and a client of it.
type web struct {
	*rig
	listener *bufconn.Listener
	client   *http.Client
	version  int
	embedded bool // the handler is in somebody else's http.Server
}

// withHTTP runs a test for each version of HTTP, on the server's own listener and in an embedder's.
func withHTTP(t *testing.T, cfg func() Config, test func(*testing.T, *web)) {
	for _, version := range []int{1, 2} {
		for _, embedded := range []bool{false, true} {
			t.Run(fmt.Sprintf("HTTP%d,embedded=%v", version, embedded), func(t *testing.T) {
				with(t, cfg(), func(t *testing.T, r *rig) { test(t, startWeb(r, version, embedded)) })
			})
		}
	}
}

func oneWorker() Config { return Config{Workers: 1} }

func startWeb(r *rig, version int, embedded bool) *web {
	w := &web{rig: r, listener: bufconn.Listen(16 << 10), version: version, embedded: embedded}
	protocols := new(http.Protocols)
	protocols.SetHTTP1(version == 1)
	protocols.SetUnencryptedHTTP2(version == 2)
	if embedded {
		server := &http.Server{Handler: r.HTTPHandler(), Protocols: protocols}
		go server.Serve(w.listener)
		r.t.Cleanup(func() { _ = server.Close() })
	} else {
		go r.ServeHTTPListener(w.listener)
	}
	w.client = &http.Client{Transport: &http.Transport{
		Protocols:             protocols,
		ExpectContinueTimeout: time.Minute,
		HTTP2:                 &http.HTTP2Config{MaxReceiveBufferPerStream: 1},
		DialContext:           func(ctx context.Context, _, _ string) (net.Conn, error) { return w.listener.DialContext(ctx) },
	}}
	r.t.Cleanup(func() {
		// net/http lingers before it closes a connection whose body was not read.
		time.Sleep(2 * time.Second)
		w.client.CloseIdleConnections()
	})
	return w
}

// send returns the response with its body unread. The headers are names and values in turn.
func (w *web) send(ctx context.Context, path string, body io.Reader, headers ...string) (*http.Response, error) {
	request := fixture.Must(http.NewRequestWithContext(ctx, http.MethodPost, "http://server"+path, body))(w.t)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return w.client.Do(request)
}

// post returns the status and the body, or the error.
func (w *web) post(path string, body io.Reader, headers ...string) string {
	response, err := w.send(w.t.Context(), path, body, headers...)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%d %s%s", response.StatusCode, response.Header.Get("Retry-After"), text)
}

// postNext is post for a request that may reuse a connection.
func (w *web) postNext(path string, body io.Reader, headers ...string) string {
	synctest.Wait() // A deadline of bufconn can pass late, into the next request.
	return w.post(path, body, headers...)
}

func (w *web) want(start, path string, body io.Reader, headers ...string) {
	w.t.Helper()
	if got := w.postNext(path, body, headers...); !strings.HasPrefix(got, start) {
		w.t.Errorf("%s: got %.300q, want %q", path, got, start)
	}
}

func text(s string) io.Reader { return strings.NewReader(s) }

// unsized hides a body's length.
func unsized(s string) io.Reader { return io.MultiReader(text(s)) }

func gzipped(t testing.TB, s string) io.Reader {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fixture.Must(io.WriteString(w, s))(t)
	fixture.Check(t, w.Close())
	return &packed
}

// dripping is a body that starts with some text, and then has a byte at each interval, until the test ends.
func dripping(t *testing.T, start string, interval time.Duration) io.Reader {
	r, w := io.Pipe()
	go func() {
		defer w.Close()
		for _, err := io.WriteString(w, start); err == nil; _, err = io.WriteString(w, " ") {
			select {
			case <-time.After(interval):
			case <-t.Context().Done():
				return
			}
		}
	}()
	return r
}

func TestRequestsOverHTTP(t *testing.T) {
	largest := sampleText + strings.Repeat("       \n", wire.MaxMessage/8-1)
	withHTTP(t, oneWorker, func(_ *testing.T, w *web) {
		w.want("200 4\n", "/solve", text("\xFF\xFE3\x00 \x002\x00 \x002\x00 \x004\x00"), "Content-Type", "what/ever")
		w.want("200 1 2\n", "/solve?input-format=sharing&limits=extended", unsized("2 0 2\n0"))
		w.want("200 4\n4\n", "/solve", gzipped(t, largest+sampleText), "Content-Encoding", "gzip")
		w.want("400 1:1: N is 2, outside 3 to 99; limits=extended admits this case\n2:1: ", "/solve", text("2 2 4\nx\n"))
		w.want("400 the request's body cannot be read: gzip", "/solve", text(sampleText+sampleText), "Content-Encoding", "gzip")
		packed := fixture.Must(io.ReadAll(gzipped(t, "3\n2 3 4\n"+largest)))(t)
		w.want("400 the request's body cannot be read", "/solve", text(string(packed[:len(packed)-1])), "Content-Encoding", "gzip")
		w.want(`400 unknown Content-Encoding "br"`, "/solve", text(sampleText), "Content-Encoding", "br")
		for _, query := range []string{"format=sharing", "input-format=Sharing", "limits=", "limits=judge&limits=judge", "limits=judge;x"} {
			w.want("400 ", "/solve?"+query, text(sampleText))
		}
		w.want("404 there is no such call", "/Solve", text("{}"))
		w.want("400 1:4: the body is compressed", "/solve", gzipped(t, sampleText))
		w.want("400 1:1: the body is JSON", "/solve", text(`{"input":"3 2 2 4"}`))
		w.want("400 1:1: the body is a form", "/solve", text("--7\r\nContent-Disposition: form-data\r\n\r\n"+sampleText+"--7--"))
		if got := w.postNext(suiteMethod, text(`{"format":"sharing"}`)); !strings.Contains(got, " or FORMAT_SHARING") {
			w.t.Errorf("got %s", got)
		}

		const invalid = `400 {"code":"invalid_argument"`
		w.want(`200 {"solution"`, solveMethod, gzipped(t, `{"candies":[2,2,4]}`), "Content-Encoding", "gzip", "Content-Type", "application/json; charset=UTF-8")
		w.want("200 \n\x06\b\x04", solveMethod, text("\x0a\x03\x02\x02\x04"), "Content-Type", "application/proto")
		w.want("415 ", solveMethod, text(`{"candies":[2,2,4]}`), "Content-Type", "application/x-www-form-urlencoded")
		w.want(invalid+`,"message":"child 2 has 3, an odd count","details":[{"type":"google.rpc.BadRequest"`, solveMethod, text(`{"candies":[2,3,4]}`))
		w.want(invalid, suiteMethod+"?seed=2", text("{}"))
		for _, slip := range []string{``, `{"format":"sharing"}`, `{"fromat":3}`, `{"format":9}`, `{"seed":"` + "\xff" + `"}`} {
			w.want(invalid, suiteMethod, text(slip), "Content-Type", "application/json; charset=utf-8")
		}
		w.want(`429 {"code":"resource_exhausted"`, textMethod, gzipped(t, largest+"\n"), "Content-Encoding", "gzip")
		unsent := strings.NewReader(largest + "\n")
		w.want("429 ", textMethod, unsent, "Expect", "100-continue")
		if unsent.Len() <= wire.MaxMessage {
			w.t.Error("the server asked for a body that was too large")
		}
	})
}

func TestCallsOverHTTPAreGuardedAndLogged(t *testing.T) {
	var log bytes.Buffer
	config := func() Config {
		log.Reset()
		return Config{Token: "one", Logger: slog.New(slog.NewJSONHandler(&log, nil))}
	}
	withHTTP(t, config, func(t *testing.T, w *web) {
		const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
		w.want("401 ", "/solve", text(sampleText))
		w.want(`401 {"code":"unauthenticated"`, traceMethod, text("{}"), "Authorization", "Bearer two")
		w.want("400 ", "/solve", text(sampleText+"1\n2"), "Authorization", "Bearer one", "X-Request-Id", "order-17", "Traceparent", "00-"+trace+"-00f067aa0ba902b7-01")
		want := []logLine{
			{"INFO", "http", "SolveText", "Unauthenticated", "", "", "", 0},
			{"INFO", "http", "Trace", "Unauthenticated", "", "", "", 0},
			{"INFO", "http", "SolveText", "InvalidArgument", "order-17", trace, "7692c3ad", 2},
		}
		if diff := cmp.Diff(want, w.logged(&log)); diff != "" || w.metrics.solved.Load() != 1 || w.metrics.refused.Load() != 1 {
			t.Errorf("%d solved, %d refused\n%s", w.metrics.solved.Load(), w.metrics.refused.Load(), diff)
		}
	})
}

func TestAPausedBodyIsDroppedOnlyAfterTenMinutes(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		for _, start := range []string{sampleText, largeText.Input} {
			go w.post("/solve", dripping(t, start, time.Hour))
		}
		time.Sleep(9 * time.Minute)
		before := w.uploads.Load()
		time.Sleep(62 * time.Second)
		if before != 2 || w.uploads.Load() != 0 {
			t.Errorf("%d were open, and then %d", before, w.uploads.Load())
		}
	})
}

func TestARefusalReachesACallerThatSendsFirstAndReadsLater(t *testing.T) {
	with(t, Config{Token: "s3cret"}, func(t *testing.T, r *rig) {
		w := startWeb(r, 1, false)
		// The second caller never sends its body.
		for sent, announced := range map[int]int{5 << 20: 5 << 20, 0: 100} {
			conn := fixture.Must(w.listener.Dial())(t)
			fixture.Must(fmt.Fprintf(conn, "POST /solve HTTP/1.1\r\nHost: server\r\nContent-Length: %d\r\n\r\n%s", announced, make([]byte, sent)))(t)
			if got := fixture.Must(io.ReadAll(conn))(t); !bytes.HasPrefix(got, []byte("HTTP/1.1 401 ")) {
				t.Errorf("got %q", got)
			}
		}
	})
}

func TestLargeHeadersAreRefused(t *testing.T) {
	with(t, Config{}, func(_ *testing.T, r *rig) {
		startWeb(r, 1, false).want("431 ", "/solve", text(sampleText), "Filler", strings.Repeat("x", 25<<10))
	})
}

func TestCallsThatWaitOverHTTP2DoNotUseUpTheConnectionsWindow(t *testing.T) {
	with(t, Config{Workers: 1}, func(t *testing.T, r *rig) {
		w := startWeb(r, 2, false)
		w.want("200 ", "/solve", text(sampleText))
		defer r.occupy(r.service.Workers)()
		var unsent []*strings.Reader
		file := strings.Repeat(sampleText, 1<<20)
		for range 4 {
			unsent = append(unsent, strings.NewReader(file))
			go w.post("/solve", unsent[len(unsent)-1])
			synctest.Wait()
		}
		for _, body := range unsent {
			// The server has read a part, and offers a window more.
			if sent := len(file) - body.Len(); sent < wire.MaxMessage+streamWindow*9/10 || body.Len() == 0 {
				t.Errorf("%d bytes were sent", sent)
			}
		}
		w.want("200 ", solveMethod, text(`{"candies":[2,2,4]}`))
	})
}

func TestAnUnreadResponseHoldsNoTurn(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		game := `{"candies":[` + strings.Repeat("1000,", 22) + strings.Repeat("2,", 76) + "2]}"
		response := fixture.Must(w.send(t.Context(), traceMethod, text(game)))(t)
		defer response.Body.Close()
		w.wantHeld(w.limits.Judging.Small, 0, 0)
	})
}

func TestSmallTextsAreSolvedAFewAtATime(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		defer w.occupy(w.service.Express)()
		for range 6 {
			go w.post("/solve", text(sampleText))
			go w.post(textMethod, text(`{"input":"3 2 2 4"}`))
			go w.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: sampleText})
		}
		w.wantHeld(w.limits.Solving.Small, 16, 2)
	})
}

func TestADeadlineOrADroppedConnectionStopsTheWork(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		defer w.occupy(w.service.Workers)()
		w.want(`504 {"code":"deadline_exceeded"`, suiteMethod, text("{}"), "Connect-Timeout-Ms", "30000")
		// The packed file is many parts long, and is itself more than is read at once.
		rng := rand.New(rand.NewPCG(1, 1))
		var long strings.Builder
		for long.Len() < 3*wire.MaxMessage {
			long.WriteString(strings.Repeat(sampleText, 10) + fmt.Sprintf("#%d\n", rng.IntN(100)))
		}
		for encoding, body := range map[string]io.Reader{"identity": text(largeText.Input), "gzip": gzipped(t, long.String())} {
			ctx, cancel := context.WithCancel(t.Context())
			go w.send(ctx, "/solve", body, "Content-Encoding", encoding)
			time.Sleep(time.Hour)
			w.wantHeld(w.limits.Solving.Large, 1, 0)
			cancel()
			w.wantHeld(w.limits.Solving.Large, 0, 0)
		}
	})
}

func TestShutdownWaitsForCallsOverHTTPUntilItsDeadline(t *testing.T) {
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		release := w.occupy(w.service.Workers)
		answered := make(chan string)
		go func() { answered <- w.post("/solve", text(largeText.Input)) }()
		synctest.Wait()
		go w.post("/solve", dripping(t, sampleText, time.Second))
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		stopped := make(chan error)
		go func() { stopped <- w.Shutdown(ctx) }()
		time.Sleep(time.Second)
		if w.embedded {
			w.want("503 the server is stopping", "/solve", text(sampleText))
		}
		release()
		if got := <-answered; got != "200 "+strings.Repeat("4\n", 10_000) {
			t.Errorf("got %.100q", got)
		}
		start := time.Now()
		if err := <-stopped; !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != 4*time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
