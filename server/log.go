package server

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"google.golang.org/grpc/metadata"

	"github.com/candyring/candyring/internal/wire"
)

const (
	maxRequestID = 128 // bytes that are logged
	traceIDSize  = 32
	// fullKey is the field of a call that was told to come back.
	fullKey = "retry_after"
)

var logOptions = []logging.Option{
	logging.WithLogOnEvents(logging.FinishCall),
	logging.WithErrorFields(func(err error) logging.Fields {
		if delay, isFull := wire.RetryDelay(err); isFull {
			return logging.Fields{fullKey, delay.String()}
		}
		return nil
	}),
}

// A callLog writes the line that ends each call.
type callLog struct {
	logger   *slog.Logger
	lastFull atomic.Int64 // the second in which a refusal was last a warning
}

// Log implements logging.Logger. Probes, and a crowd that waits for its turn, would fill
// the log. So they are logged at debug, except for one refusal each second.
func (l *callLog) Log(ctx context.Context, level logging.Level, text string, fields ...any) {
	switch {
	case level >= logging.LevelError:
	case isHealth(ctx):
		level = logging.LevelDebug
	case slices.Contains(fields, fullKey):
		now := time.Now().Unix()
		before := l.lastFull.Swap(now)
		if before == now {
			level = logging.LevelDebug
		}
	}
	if !l.logger.Enabled(ctx, slog.Level(level)) {
		return
	}
	if id := header(ctx, "x-request-id"); id != "" {
		fields = append(fields, "request_id", id[:min(len(id), maxRequestID)])
	}
	if id := traceID(header(ctx, "traceparent")); id != "" {
		fields = append(fields, "trace_id", id)
	}
	l.logger.Log(ctx, slog.Level(level), text, fields...)
}

// logCases adds the number of cases to the call's line. Only the handler's goroutine may call it.
func logCases(ctx context.Context, cases int) { logging.AddFields(ctx, logging.Fields{"cases", cases}) }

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
