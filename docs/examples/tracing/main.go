// This program traces a call with OpenTelemetry, from the SDK to an embedded server.
// It keeps the spans in memory and prints them. A real program would export them.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"
	"strings"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	"github.com/candyring/candyring/client"
	"github.com/candyring/candyring/server"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	otel.SetTextMapPropagator(propagation.TraceContext{})

	var serverLog bytes.Buffer
	cfg := server.Config{Logger: slog.New(slog.NewTextHandler(&serverLog, nil))}
	srv, err := server.NewWithOptions(cfg, grpc.StatsHandler(otelgrpc.NewServerHandler()))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go srv.Serve(listener)

	tracing := client.WithDialOptions(grpc.WithStatsHandler(otelgrpc.NewClientHandler()))
	c, err := client.New([]string{listener.Addr().String()}, tracing)
	if err != nil {
		return err
	}
	defer c.Close()

	ctx, order := otel.Tracer("example").Start(ctx, "order")
	solution, err := c.Solve(ctx, []int{2, 2, 4}, client.Judge)
	order.End()
	if err != nil {
		return err
	}
	if err := srv.Shutdown(ctx); err != nil {
		return err
	}

	fmt.Println("order")
	printChildren(spans.Ended(), order.SpanContext().SpanID(), "  ")
	logged := strings.Contains(serverLog.String(), "trace_id="+order.SpanContext().TraceID().String())
	fmt.Println(solution.Gifts, "gifts; the server's log has the same trace:", logged)
	return nil
}

func printChildren(spans []sdktrace.ReadOnlySpan, parent trace.SpanID, indent string) {
	for _, span := range spans {
		if span.Parent().SpanID() == parent {
			fmt.Printf("%s%s (%s)\n", indent, span.Name(), span.SpanKind())
			printChildren(spans, span.SpanContext().SpanID(), indent+"  ")
		}
	}
}
