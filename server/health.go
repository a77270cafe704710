package server

import (
	"context"

	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
)

// healthService is gRPC's, with watches that are capped and that end when the server stops.
type healthService struct {
	*health.Server
	s *Server
}

func (h healthService) Watch(request *grpc_health_v1.HealthCheckRequest, stream grpc_health_v1.Health_WatchServer) error {
	if err := h.s.watches.take(); err != nil {
		return err
	}
	defer h.s.watches.release()
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(h.s.stopping, cancel)()

	w := &watch{Health_WatchServer: stream, ctx: ctx}
	if err := h.Server.Watch(request, w); h.s.stopping.Err() == nil {
		return err
	}
	// The stop may have overtaken the news of it.
	if w.last != grpc_health_v1.HealthCheckResponse_NOT_SERVING {
		_ = stream.Send(&grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_NOT_SERVING})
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
