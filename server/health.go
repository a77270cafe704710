package server

import (
	"context"
	"net/http"
	"strings"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

const (
	healthName = "grpc.health.v1.Health"
	serving    = grpc_health_v1.HealthCheckResponse_SERVING
	notServing = grpc_health_v1.HealthCheckResponse_NOT_SERVING
)

// healthService is gRPC's health service, with watches that end when the server stops.
type healthService struct {
	*health.Server
	s *Server
}

func (h healthService) Watch(
	request *grpc_health_v1.HealthCheckRequest, stream grpc_health_v1.Health_WatchServer,
) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	unhook := context.AfterFunc(h.s.stopping, cancel)
	defer unhook()

	w := &watch{Health_WatchServer: stream, ctx: ctx}
	err := h.Server.Watch(request, w)
	if ctx.Err() == nil {
		return err
	}
	if h.s.stopping.Err() == nil {
		return statusOf(context.Cause(ctx))
	}
	// The stop can end the watch before the watch has sent NOT_SERVING.
	if w.last != notServing {
		_ = stream.Send(&grpc_health_v1.HealthCheckResponse{Status: notServing})
	}
	return errStopping
}

type watch struct {
	grpc_health_v1.Health_WatchServer
	ctx  context.Context //nolint:containedctx // A stream carries its context.
	last grpc_health_v1.HealthCheckResponse_ServingStatus
}

func (w *watch) Context() context.Context { return w.ctx }

func (w *watch) Send(response *grpc_health_v1.HealthCheckResponse) error {
	w.last = response.GetStatus()
	return w.Health_WatchServer.Send(response)
}

// healthz is GET /healthz.
func (s *Server) healthz(w http.ResponseWriter, r *http.Request) {
	response, _ := s.health.Check(r.Context(), new(grpc_health_v1.HealthCheckRequest))
	code := http.StatusOK
	if response.GetStatus() != serving {
		code = http.StatusServiceUnavailable
	}
	text := response.GetStatus().String() + "\n"
	writeText(w, code, strings.NewReader(text), int64(len(text)))
}
