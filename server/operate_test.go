package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

func withHeaders(t *testing.T, pairs ...string) context.Context {
	return metadata.AppendToOutgoingContext(t.Context(), pairs...)
}

type logLine struct {
	Level, Protocol string
	Method          string `json:"grpc.method"`
	Code            string `json:"grpc.code"`
	RequestID       string `json:"request_id"`
	TraceID         string `json:"trace_id"`
	TokenID         string `json:"token_id"`
	Cases           int
}

// logged stops the server, and returns its log.
func (r *rig) logged(log *bytes.Buffer) (lines []logLine) {
	fixture.Check(r.t, r.Shutdown(r.t.Context()))
	for text := range strings.Lines(log.String()) {
		var line logLine
		fixture.Check(r.t, json.Unmarshal([]byte(text), &line))
		lines = append(lines, line)
	}
	return lines
}

func TestEveryCallButHealthNeedsAToken(t *testing.T) {
	var log bytes.Buffer
	metrics := prometheus.NewRegistry()
	with(t, Config{Token: "s3cret\n", Logger: slog.New(slog.NewJSONHandler(&log, nil)), Metrics: metrics}, func(t *testing.T, r *rig) {
		for _, header := range []string{"", "Bearer s3cre", "Basic s3cret"} {
			for _, method := range []string{solveMethod, batchMethod, reflectMethod} {
				// The call is refused before it has sent anything.
				stream := fixture.Must(r.conn.NewStream(withHeaders(t, "authorization", header), &grpc.StreamDesc{ClientStreams: true}, method))(t)
				wantCode(t, stream.RecvMsg(new(wire.Message)), codes.Unauthenticated)
			}
		}
		fixture.Must(healthOf(r.conn))(t)
		ctx := withHeaders(t, "authorization", "Bearer s3cret")
		r.solvesSample(ctx)
		_, _ = r.Solve(ctx, &candyv1.SolveRequest{})

		if lines := r.logged(&log); len(lines) != 11 || strings.Contains(log.String(), "s3cre") {
			t.Errorf("11 calls and a probe logged:\n%s", &log)
		}
		if got := totals(t, metrics); got["candy_cases_solved_total"] != 1 || got["candy_cases_refused_total"] != 1 || got["grpc_server_handled_total"] != 12 {
			t.Errorf("got %v", got)
		}
	})
}

func TestTokensCanBeReplaced(t *testing.T) {
	with(t, Config{Token: "old"}, func(t *testing.T, r *rig) {
		old := withHeaders(t, "authorization", "Bearer old")
		stream := fixture.Must(r.SolveBatch(old))(t)
		fixture.Check(t, errors.Join(r.SetTokens("old", " new "), stream.Send(sampleBatch)))
		fixture.Must(stream.Recv())(t)
		if r.SetTokens() == nil || r.SetTokens("other", " ") == nil {
			t.Error("a blank token was taken")
		}
		r.solvesSample(old)
		fixture.Check(t, errors.Join(r.SetTokens("new"), stream.Send(sampleBatch)))
		_, err := stream.Recv()
		wantCode(t, err, codes.Unauthenticated)
		_, err = r.Solve(old, sample)
		wantCode(t, err, codes.Unauthenticated)
		r.solvesSample(withHeaders(t, "authorization", "Bearer new"))
	})
}

func TestALogLineTellsOneCallFromAnother(t *testing.T) {
	var log bytes.Buffer
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	with(t, Config{Token: "one", MaxStreams: 1, Logger: slog.New(slog.NewJSONHandler(&log, nil))}, func(t *testing.T, r *rig) {
		fixture.Check(t, r.SetTokens("one", "two"))
		r.solvesSample(withHeaders(t, "authorization", "Bearer one", "x-request-id", "order-17", "traceparent", "00-"+trace+"-00f067aa0ba902b7-01"))
		ctx := withHeaders(t, "authorization", "Bearer two", "x-request-id", strings.Repeat("x", 200), "traceparent", "00-nonsense-00-01")
		stream := fixture.Must(r.SolveBatch(ctx))(t)
		for range 3 {
			fixture.Check(t, stream.Send(sampleBatch))
			fixture.Must(stream.Recv())(t)
		}
		for _, refused := range []batchStream{fixture.Must(r.SolveBatch(ctx))(t), fixture.Must(r.SolveBatch(ctx))(t)} {
			_, err := refused.Recv()
			wantFull(t, err)
		}
		synctest.Wait() // The warning is written in the background.
		fixture.Check(t, stream.CloseSend())
		_, _ = stream.Recv()

		// The ids are what sha256sum starts with.
		want := []logLine{
			{"INFO", "grpc", "Solve", "OK", "order-17", trace, "7692c3ad", 1},
			{Level: "WARN"},
			{"INFO", "grpc", "SolveBatch", "OK", strings.Repeat("x", 128), "", "3fc4ccfe", 3},
		}
		if diff := cmp.Diff(want, r.logged(&log)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestACallersCancelIsNoError(t *testing.T) {
	var log bytes.Buffer
	config := func() Config {
		log.Reset()
		return Config{Workers: 1, Logger: slog.New(slog.NewJSONHandler(&log, nil))}
	}
	for _, dropsConnection := range []bool{false, true} {
		withHTTP(t, config, func(t *testing.T, w *web) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			// These calls wait for their caller to read, to send, and to send the rest.
			unread := fixture.Must(w.SolveBatch(ctx))(t)
			fixture.Check(t, errors.Join(unread.Send(refusals), unread.Send(refusals), unread.Send(refusals)))
			for _, method := range []string{solveMethod, batchMethod, textMethod, reflectMethod, candyv1.BulkService_SolveFile_FullMethodName} {
				fixture.Must(w.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, method))(t)
			}
			for _, path := range []string{"/solve", textMethod} {
				go w.send(ctx, path, dripping(t, largeText.Input, time.Second))
			}
			synctest.Wait()
			// And these wait for the server.
			defer w.occupy(w.service.Workers)()
			fixture.Check(t, fixture.Must(w.SolveBatch(ctx))(t).Send(largeRequest()))
			fixture.Check(t, fixture.Must(w.bulk().SolveFile(ctx))(t).Send(&fileRequest{Data: []byte(largeText.Input)}))
			go w.GenerateSuite(ctx, new(candyv1.GenerateSuiteRequest))
			go w.Check(ctx, &candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{Input: largeText.Input + "# in no other test"}}})
			go w.send(ctx, "/solve", text(largeText.Input))
			go w.send(ctx, suiteMethod, text("{}"))
			synctest.Wait()
			if dropsConnection {
				fixture.Check(t, w.conn.Close())
				synctest.Wait()
			}
			cancel()
			time.Sleep(2 * time.Second)
			lines := w.logged(&log)
			if len(lines) != 14 || slices.ContainsFunc(lines, func(l logLine) bool { return l.Code != "Canceled" || l.Level != "INFO" }) {
				t.Errorf("got %v", lines)
			}
		})
	}
}

func TestAFailedHandshakeIsLoggedOnceASecond(t *testing.T) {
	var log bytes.Buffer
	with(t, Config{TLS: new(tls.Config), Logger: slog.New(slog.NewTextHandler(&log, nil))}, func(t *testing.T, r *rig) {
		for _, listener := range []*bufconn.Listener{r.listener, startWeb(r, 1, false).listener} {
			fixture.Check(t, fixture.Must(listener.Dial())(t).Close()) // A probe only connects.
			time.Sleep(2 * time.Second)
			for range 5 {
				conn := fixture.Must(listener.Dial())(t)
				fixture.Must(io.WriteString(conn, "no TLS here"))(t)
				_, _ = io.ReadAll(conn)
			}
			time.Sleep(2 * time.Second)
		}
		fixture.Check(t, r.Shutdown(t.Context()))
		if strings.Count(log.String(), "WARN") != 2 || strings.Count(log.String(), "does not look like a TLS handshake") != 2 {
			t.Errorf("got\n%s", &log)
		}
	})
}

func TestMetricsExistBeforeTheFirstCall(t *testing.T) {
	registry := prometheus.NewRegistry()
	fixture.Must(New(Config{Metrics: registry}))(t)
	for _, family := range fixture.Must(registry.Gather())(t) {
		if family.GetName() == "grpc_server_handling_seconds" {
			bounds := family.Metric[0].GetHistogram().GetBucket()
			if bounds[0].GetUpperBound() != 0.0001 || bounds[len(bounds)-len(prometheus.DefBuckets)].GetUpperBound() != 0.005 {
				t.Errorf("got %v", bounds)
			}
			return
		}
	}
	t.Error("there is no histogram")
}
