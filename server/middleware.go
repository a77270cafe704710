package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	middleware "github.com/grpc-ecosystem/go-grpc-middleware/v2"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// guard is what every call passes through: the check of
// its token, the recovery from a panic, and its log line.
func (s *Server) guard(
	ctx context.Context, meta interceptors.CallMeta, call func(context.Context) error,
) (err error) {
	r := &record{CallMeta: meta, start: time.Now()}
	defer func() { s.log.write(ctx, r, err) }()
	defer s.recoverTo(&err)
	if meta.Service != healthName {
		r.tokenID, err = s.checkToken(ctx)
	}
	if err != nil {
		return err
	}
	err = call(context.WithValue(ctx, recordKey{}, r))
	if trailer := pushback(err); trailer != nil {
		_ = grpc.SetTrailer(ctx, trailer) // Over HTTP this fails, and there is Retry-After instead.
	}
	return err
}

// guardUnary counts a unary call in the metrics, and guards it.
func (s *Server) guardUnary(ctx context.Context, fullMethod string, call func(context.Context) error) error {
	info := &grpc.UnaryServerInfo{FullMethod: fullMethod}
	count := s.metrics.calls.UnaryServerInterceptor()
	_, err := count(ctx, nil, info, func(ctx context.Context, _ any) (any, error) {
		return nil, s.guard(ctx, interceptors.NewServerCallMeta(fullMethod, nil, nil), call)
	})
	return err
}

// guardStreams returns the interceptors that do the same for a stream.
func (s *Server) guardStreams() grpc.ServerOption {
	guard := func(
		impl any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler,
	) error {
		meta := interceptors.NewServerCallMeta(info.FullMethod, info, nil)
		return s.guard(stream.Context(), meta, func(ctx context.Context) error {
			return next(impl, &middleware.WrappedServerStream{ServerStream: stream, WrappedContext: ctx})
		})
	}
	return grpc.ChainStreamInterceptor(s.metrics.calls.StreamServerInterceptor(), guard)
}

// recoverTo logs a panic with its stack, and turns it into an error that tells the caller neither.
// Defer it in each goroutine that a handler starts.
func (s *Server) recoverTo(err *error) {
	value := recover()
	if value != nil {
		s.log.logger.Error("panic", "value", fmt.Sprint(value), "stack", string(debug.Stack()))
		*err = status.Error(codes.Internal, "internal error")
	}
}

// A tokenSet holds digests, so the time that a look-up takes reveals nothing of a token.
type tokenSet map[[sha256.Size]byte]bool

// tokenIDBytes is how much of a token's digest names it in the log.
const tokenIDBytes = 4

// SetTokens replaces the bearer tokens, of which every call but a health check must carry one.
// They are trimmed of white space. It may be called at any time. A batch stream whose token
// is withdrawn ends at its next request. It is an error to give no token, or a blank one.
func (s *Server) SetTokens(tokens ...string) error {
	if len(tokens) == 0 {
		return errors.New("server: no token was given")
	}
	set := tokenSet{}
	for _, token := range tokens {
		token = strings.TrimSpace(token)
		if token == "" {
			return errors.New("server: Token is blank")
		}
		set[sha256.Sum256([]byte(token))] = true
	}
	s.tokens.Store(&set)
	return nil
}

// checkToken returns the id of a call's token, or "" if the server needs none.
func (s *Server) checkToken(ctx context.Context) (id string, err error) {
	tokens := s.tokens.Load()
	if tokens == nil {
		return "", nil
	}
	given, err := auth.AuthFromMD(ctx, "bearer")
	if err != nil {
		return "", status.Error(codes.Unauthenticated, `this server needs "authorization: Bearer TOKEN"`)
	}
	digest := sha256.Sum256([]byte(strings.TrimSpace(given)))
	if !(*tokens)[digest] {
		return "", status.Error(codes.Unauthenticated, "wrong token")
	}
	return hex.EncodeToString(digest[:tokenIDBytes]), nil
}
