package server

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A chain holds interceptors, outermost first.
type chain struct {
	unary  []grpc.UnaryServerInterceptor
	stream []grpc.StreamServerInterceptor
}

func (c *chain) add(unary grpc.UnaryServerInterceptor, stream grpc.StreamServerInterceptor) {
	c.unary = append(c.unary, unary)
	c.stream = append(c.stream, stream)
}

// run passes a unary call through the chain. The interceptors are not shown its request.
func (c *chain) run(ctx context.Context, fullMethod string, call func(context.Context) (any, error)) (any, error) {
	info := &grpc.UnaryServerInfo{FullMethod: fullMethod}
	rest := c.unary
	var next grpc.UnaryHandler
	next = func(ctx context.Context, _ any) (any, error) {
		if len(rest) == 0 {
			return call(ctx)
		}
		intercept := rest[0]
		rest = rest[1:]
		return intercept(ctx, nil, info, next)
	}
	return next(ctx, nil)
}

// newMiddleware puts metrics and logging outside the others, so that they
// also see calls that are refused or that panic.
func (s *Server) newMiddleware(cfg Config) *chain {
	c := new(chain)
	if cfg.Metrics != nil {
		c.add(s.metrics.calls.UnaryServerInterceptor(), s.metrics.calls.StreamServerInterceptor())
	}
	if cfg.Logger != nil {
		log := &callLog{logger: cfg.Logger}
		c.add(logging.UnaryServerInterceptor(log, logOptions...), logging.StreamServerInterceptor(log, logOptions...))
	}
	c.add(auth.UnaryServerInterceptor(s.authenticate), auth.StreamServerInterceptor(s.authenticate))
	report := recovery.WithRecoveryHandler(s.panicked)
	c.add(recovery.UnaryServerInterceptor(report), recovery.StreamServerInterceptor(report))
	return c
}

// panicked logs a panic with its stack, and returns a status that tells the caller neither.
func (s *Server) panicked(value any) error {
	s.logger.Error("panic", "value", fmt.Sprint(value), "stack", string(debug.Stack()))
	return status.Error(codes.Internal, "internal error")
}

// recoverTo turns a panic into an error. Defer it in each goroutine that a handler starts,
// because the recovery interceptor covers only the handler's own goroutine.
func (s *Server) recoverTo(err *error) {
	value := recover()
	if value != nil {
		*err = s.panicked(value)
	}
}
