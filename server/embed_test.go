package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	grpcprom "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"

	"github.com/candyring/candyring/internal/fixture"
)

type furtherService struct {
	grpc_testing.UnimplementedTestServiceServer
}

func (furtherService) UnaryCall(_ context.Context, request *grpc_testing.SimpleRequest) (*grpc_testing.SimpleResponse, error) {
	return &grpc_testing.SimpleResponse{Payload: request.Payload}, nil
}

func (furtherService) FullDuplexCall(stream grpc_testing.TestService_FullDuplexCallServer) error {
	for {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		if err := stream.Send(&grpc_testing.StreamingOutputCallResponse{Payload: request.Payload}); err != nil {
			return err
		}
	}
}

func TestOptionsAndFurtherServices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seen []string
		s := fixture.Must(NewWithOptions(Config{Token: "s3cret"},
			grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
				reply, err := next(ctx, request)
				seen = append(seen, fmt.Sprintf("%T %T", request, reply))
				return reply, err
			}),
			grpc.ChainStreamInterceptor(func(impl any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
				seen = append(seen, info.FullMethod)
				return next(impl, stream)
			})))(t)
		grpc_testing.RegisterTestServiceServer(s, furtherService{})
		r := start(t, s)
		further := grpc_testing.NewTestServiceClient(r.conn)
		payload := &grpc_testing.Payload{Body: make([]byte, 1<<20)}
		_, err := further.UnaryCall(t.Context(), &grpc_testing.SimpleRequest{})
		wantCode(t, err, codes.Unauthenticated)
		_, err = fixture.Must(further.FullDuplexCall(t.Context()))(t).Recv()
		wantCode(t, err, codes.Unauthenticated)

		ctx := withHeaders(t, "authorization", "Bearer s3cret")
		r.solvesSample(ctx)
		echo := fixture.Must(further.UnaryCall(ctx, &grpc_testing.SimpleRequest{Payload: payload}, grpc.UseCompressor("gzip")))(t)
		stream := fixture.Must(further.FullDuplexCall(ctx))(t)
		fixture.Check(t, stream.Send(&grpc_testing.StreamingOutputCallRequest{Payload: echo.Payload}))
		want := []string{"*candyv1.SolveRequest *candyv1.SolveResponse", "*grpc_testing.SimpleRequest *grpc_testing.SimpleResponse", "/grpc.testing.TestService/FullDuplexCall"}
		if got := fixture.Must(stream.Recv())(t); len(got.Payload.Body) != 1<<20 || !slices.Equal(seen, want) {
			t.Errorf("the interceptors saw %q", seen)
		}

		fixture.Must(grpc_health_v1.NewHealthClient(r.conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: "grpc.testing.TestService"}))(t)
		reflection := fixture.Must(grpc_reflection_v1.NewServerReflectionClient(r.conn).ServerReflectionInfo(ctx))(t)
		fixture.Check(t, reflection.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}))
		if listed := fixture.Must(reflection.Recv())(t).String(); !strings.Contains(listed, "grpc.testing.TestService") {
			t.Errorf("reflection lists %s", listed)
		}
	})
}

// totals adds up each counter over its labels.
func totals(t testing.TB, registry prometheus.Gatherer) map[string]float64 {
	sums := map[string]float64{}
	for _, family := range fixture.Must(registry.Gather())(t) {
		for _, m := range family.Metric {
			sums[family.GetName()] += m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	return sums
}

func foreign(name string) prometheus.Collector {
	return prometheus.NewCounter(prometheus.CounterOpts{Name: name, Help: "Another library's."})
}

func TestARegistryThatHasGRPCsMetricsServesOneServerAfterAnother(t *testing.T) {
	for i, test := range []struct {
		has     prometheus.Collector
		counter string
	}{
		{foreign("unrelated_total"), "grpc_server_handled_total"},
		{grpcprom.NewServerMetrics(), "grpc_server_handled_total"},
		{grpcprom.NewServerMetrics(grpcprom.WithServerHandlingTimeHistogram()), "grpc_server_handled_total"},
		{foreign("grpc_server_started_total"), "candy_grpc_server_handled_total"},
	} {
		registry := prometheus.NewRegistry()
		registry.MustRegister(test.has)
		synctest.Test(t, func(t *testing.T) {
			for servers := 1.0; servers <= 2; servers++ {
				r := start(t, fixture.Must(New(Config{Metrics: registry}))(t))
				if _, err := New(Config{Metrics: registry}); !errors.As(err, new(prometheus.AlreadyRegisteredError)) {
					t.Errorf("%d: a second server at the same time got %v", i, err)
				}
				r.solvesSample(t.Context())
				fixture.Check(t, r.Shutdown(t.Context()))
				if got := totals(t, registry); got[test.counter] != servers || got["candy_cases_solved_total"] != 1 {
					t.Errorf("%d: got %v", i, got)
				}
			}
		})
	}
}

func TestAFailedNewLeavesNothingRegistered(t *testing.T) {
	for _, taken := range [][]string{{"candy_open_streams"}, {"grpc_server_started_total", "candy_grpc_server_started_total"}} {
		registry := prometheus.NewRegistry()
		for _, name := range taken {
			registry.MustRegister(foreign(name))
		}
		if _, err := New(Config{Metrics: registry}); err == nil || len(totals(t, registry)) != len(taken) {
			t.Errorf("got %v, and %v", err, totals(t, registry))
		}
	}
}
