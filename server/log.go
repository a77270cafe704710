package server

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"golang.org/x/time/rate"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

const (
	maxRequestID = 128 // bytes that are logged
	traceIDSize  = 32
)

// A record collects what a call's log line says.
type record struct {
	interceptors.CallMeta
	start   time.Time
	tokenID string
	cases   atomic.Int64
}

type recordKey struct{}

// logCases adds to the number of cases in the call's log line.
func logCases(ctx context.Context, cases int) {
	if r, ok := ctx.Value(recordKey{}).(*record); ok {
		r.cases.Add(int64(cases))
	}
}

// A callLog writes the line that ends each call. The line has the fields of go-grpc-middleware's,
// whose interceptor would take a tenth of a small call's time.
type callLog struct {
	logger *slog.Logger
	// Anyone can cause these, so each gives one warning a second at most.
	refusals, handshakes rate.Sometimes
	writing              sync.WaitGroup
}

func (l *callLog) write(ctx context.Context, r *record, err error) {
	level := levelOf(r, err)
	if !l.logger.Enabled(ctx, level) {
		return
	}
	attrs := make([]slog.Attr, 0, 16)
	add := func(key, value string) {
		if value != "" {
			attrs = append(attrs, slog.String(key, value))
		}
	}
	protocol, address := origin(ctx)
	add("protocol", protocol)
	add("grpc.component", "server")
	add("grpc.service", r.Service)
	add("grpc.method", r.Method)
	add("grpc.method_type", string(r.Typ))
	add("peer.address", address)
	add("grpc.start_time", r.start.Format(time.RFC3339))
	if deadline, ok := ctx.Deadline(); ok {
		add("grpc.request.deadline", deadline.Format(time.RFC3339))
	}
	add("grpc.code", status.Code(err).String())
	if err != nil {
		add("grpc.error", err.Error())
	}
	add("grpc.time_ms", strconv.FormatFloat(float64(time.Since(r.start).Microseconds())/1000, 'f', -1, 64))
	requestID := header(ctx, "x-request-id")
	add("request_id", requestID[:min(len(requestID), maxRequestID)])
	add("trace_id", traceID(header(ctx, "traceparent")))
	add("token_id", r.tokenID)
	attrs = append(attrs, slog.Int64("cases", r.cases.Load()))
	l.logger.LogAttrs(ctx, level, "finished call", attrs...)
}

// levelOf keeps probes, and a crowd that is told to come back, from filling the log.
func levelOf(r *record, err error) slog.Level {
	level := slog.Level(logging.DefaultServerCodeToLevel(status.Code(err)))
	if r.Service == healthName && level < slog.LevelError || isRefusal(err) {
		return slog.LevelDebug
	}
	return level
}

func origin(ctx context.Context) (protocol, address string) {
	if x := httpCallOf(ctx); x != nil {
		return "http", x.request.RemoteAddr
	}
	if caller, ok := peer.FromContext(ctx); ok {
		address = caller.Addr.String()
	}
	return "grpc", address
}

func header(ctx context.Context, name string) string {
	values := metadata.ValueFromIncomingContext(ctx, name)
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

// traceID returns the second part of a W3C traceparent, or "" if that is not a trace id.
func traceID(traceparent string) string {
	_, rest, _ := strings.Cut(traceparent, "-")
	id, _, _ := strings.Cut(rest, "-")
	if len(id) != traceIDSize || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return id
}
