package server

import (
	"context"
	"net"
	"runtime"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1alpha"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
)

// A unaryDoor or a streamDoor runs a generated handler, under the admission that suits its service.
// The handler already knows its implementation.
type (
	unaryDoor  func(ctx context.Context, c *conn, receive decoder, handle unaryHandler) (any, error)
	streamDoor func(c *conn, stream grpc.ServerStream, handle func(grpc.ServerStream) error) error

	unaryHandler func(ctx context.Context, decode decoder) (reply any, err error)
	// A decoder receives a unary call's request into its argument.
	decoder = func(any) error
)

func (s *Server) registerOwnServices() {
	s.register(&candyv1.CandyService_ServiceDesc, candyService{s: s}, s.unaryDoor(s.rooms.Solve), s.solveBatch)
	s.health.SetServingStatus(candyv1.CandyService_ServiceDesc.ServiceName, serving)

	s.register(&candyv1.JudgeService_ServiceDesc, judgeService{s: s}, s.judgeDoor, nil)
	s.health.SetServingStatus(candyv1.JudgeService_ServiceDesc.ServiceName, serving)

	s.register(&grpc_health_v1.Health_ServiceDesc, healthService{s.health, s},
		s.unaryDoor(s.rooms.Health), s.streamDoor(s.rooms.Watch))

	options := reflection.ServerOptions{Services: s.grpc.catalogue, DescriptorResolver: commentedFiles{}}
	door := s.streamDoor(s.rooms.Reflection)
	s.register(&grpc_reflection_v1.ServerReflection_ServiceDesc, reflection.NewServerV1(options), nil, door)
	s.register(&grpc_reflection_v1alpha.ServerReflection_ServiceDesc, reflection.NewServer(options), nil, door)
}

// RegisterService serves a further service on the same port, so a Server can be given to a
// generated Register function. Call it before Serve. The service gets the server's token, logs,
// metrics, health and reflection. The server does not cap its calls or their memory.
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	unary := func(ctx context.Context, c *conn, receive decoder, handle unaryHandler) (any, error) {
		seat, err := s.rooms.Others.Enter(ctx, c.caller)
		if err != nil {
			return nil, statusOf(err)
		}
		defer seat.Leave()
		return handle(ctx, receive)
	}
	streaming := func(c *conn, stream grpc.ServerStream, handle func(grpc.ServerStream) error) error {
		seat, err := s.rooms.Others.Enter(stream.Context(), c.caller)
		if err != nil {
			return statusOf(err)
		}
		defer seat.Leave()
		return handle(stream)
	}
	s.register(desc, impl, unary, streaming)
	s.health.SetServingStatus(desc.ServiceName, serving)
}

func (s *Server) register(generated *grpc.ServiceDesc, impl any, unary unaryDoor, streaming streamDoor) {
	s.grpc.catalogue.RegisterService(generated, impl)
	s.metrics.calls.InitializeMetrics(s.grpc.catalogue)

	desc := *generated
	desc.HandlerType = (*net.Conn)(nil)
	desc.Methods = slices.Clone(desc.Methods)
	desc.Streams = slices.Clone(desc.Streams)
	for i, method := range generated.Methods {
		desc.Methods[i].Handler = s.unaryHandler("/"+desc.ServiceName+"/"+method.MethodName, method, impl, unary)
	}
	for i, method := range generated.Streams {
		handle := func(stream grpc.ServerStream) error { return method.Handler(impl, stream) }
		desc.Streams[i].Handler = func(connection any, stream grpc.ServerStream) error {
			return streaming(use(connection.(*conn)), stream, handle)
		}
	}
	s.grpc.services = append(s.grpc.services, &desc)
}

// unaryHandler guards a call itself. Generated code runs interceptors only after it has
// received the request, which would let callers with no token take seats.
func (s *Server) unaryHandler(
	fullMethod string, method grpc.MethodDesc, impl any, door unaryDoor,
) grpc.MethodHandler {
	return func(
		connection any, ctx context.Context, receive decoder, intercept grpc.UnaryServerInterceptor,
	) (reply any, err error) {
		growStack()
		c := use(connection.(*conn))
		handle := func(ctx context.Context, decode decoder) (any, error) {
			return method.Handler(impl, ctx, decode, intercept)
		}
		err = s.guardUnary(ctx, fullMethod, func(ctx context.Context) (err error) {
			reply, err = door(ctx, c, receive, handle)
			return err
		})
		return reply, err
	}
}

// growStack grows a new goroutine's stack while it has few frames to copy.
// Growing it later, in two steps, takes an eighth of a small call's time.
//
//go:noinline
func growStack() {
	var frame [10 << 10]byte
	runtime.KeepAlive(&frame)
}

func use(c *conn) *conn {
	c.used.Store(true)
	return c
}
