package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/health/grpc_health_v1"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

// A call is a gRPC call. Every call of ours takes one path: open, receive, take a turn, send, End.
type call struct {
	route
	*limit.Call
	s *Server
}

// open returns isOurs as false for an embedder's method. Its call is counted, but is never large.
func (s *Server) open(ctx context.Context, fullMethod string) (_ context.Context, c call, isOurs bool) {
	c.s = s
	c.route, isOurs = routes[fullMethod]
	conn := connOf(ctx)
	conn.IsPinged.Store(true)
	callCtx, limited := conn.Open(ctx, c.isEssential)
	c.Call = limited
	if !isOurs {
		c.ReceivedLast(0)
		return ctx, c, false
	}
	// gRPC would keep a compressed copy of a response, and we could not tell when that has left.
	_ = grpc.SetSendCompressor(ctx, encoding.Identity)
	return callCtx, c, true
}

// receive returns the next message, unless the call is revoked or stop is closed first.
func (c call) receive(ctx context.Context, recv func(any) error, stop <-chan struct{}) (wire.Message, error) {
	// A receive ends only when its call does, so it needs a goroutine of its own.
	var message wire.Message
	result := make(chan error, 1)
	done := c.Receiving()
	c.s.running.Go(func() { result <- recv(&message) })
	var err error
	select {
	case err = <-result:
	case <-stop:
		err = errStopping
	case <-ctx.Done():
		if err = statusOf(context.Cause(ctx)); !isRefusal(err) {
			err = <-result // The call has ended, and the receive knows why.
		}
	}
	done()
	switch {
	case err != nil:
		return wire.Message{}, err
	case ctx.Err() != nil: // It came at the last moment.
		return wire.Message{}, statusOf(context.Cause(ctx))
	case message.IsGzipped():
		return c.unpack(ctx, message)
	}
	return message, nil
}

func (c call) unpack(ctx context.Context, gzipped wire.Message) (wire.Message, error) {
	endTurn, err := c.s.takeTurn(ctx, c.route, unpackedSize(gzipped))
	if err != nil {
		return wire.Message{}, err
	}
	defer endTurn()
	message, err := gzipped.Gunzip(wire.MaxMessage)
	if errors.Is(err, wire.ErrTooLarge) {
		return message, service.ErrLargeRequest
	}
	if err != nil {
		return message, service.Invalid(fmt.Errorf("the request cannot be unpacked: %w", err))
	}
	c.Allocated(message.Data.Len())
	return message, nil
}

// decode frees the message.
func (s *Server) decode(message wire.Message, request proto.Message) error {
	buffer := message.Join()
	defer buffer.Free()
	return s.refuseRequest(wire.Decode(buffer.ReadOnlyData(), request))
}

// send encodes a response, which counts until it has left the process. It also returns the
// function that gRPC then calls. A response that is bytes already is taken as it is.
func (c call) send(ctx context.Context, response any) (_ *wire.Message, sent func(), err error) {
	encoded, ok := response.([]byte)
	if !ok {
		encoded, err = encode(ctx, response.(proto.Message))
	}
	if err != nil {
		return nil, nil, err
	}
	sent = sync.OnceFunc(c.Sending())
	return wire.Tracked(encoded, sent), sent, nil
}

func encode(ctx context.Context, response proto.Message) ([]byte, error) {
	encoded, err := proto.Marshal(response)
	if len(encoded) > wire.MaxMessage {
		return nil, service.ErrLargeResponse
	}
	limit.From(ctx).Allocated(len(encoded))
	return encoded, err
}

func (s *Server) unaryHandler(fullMethod string, handle grpc.MethodHandler) grpc.MethodHandler {
	return func(
		impl any, ctx context.Context, recv func(any) error, intercept grpc.UnaryServerInterceptor,
	) (reply any, err error) {
		if err := connOf(ctx).BeforeCall(); err != nil {
			return nil, statusOf(err)
		}
		growStack()
		err = s.guardUnary(ctx, fullMethod, func(ctx context.Context) (err error) {
			ctx, c, isOurs := s.open(ctx, fullMethod)
			defer c.End()
			if !isOurs {
				reply, err = handle(impl, ctx, recv, intercept)
				return err
			}
			message, err := c.receive(ctx, recv, nil)
			if err != nil {
				return err
			}
			c.ReceivedLast(message.Data.Len())
			endTurn, err := s.takeTurn(ctx, c.route, message.Data.Len())
			if err != nil {
				return err
			}
			defer endTurn()
			decode := func(m any) error { return s.decode(message, m.(proto.Message)) }
			response, err := handle(impl, ctx, decode, intercept)
			if err == nil {
				reply, _, err = c.send(ctx, response)
			}
			return err
		})
		return reply, err
	}
}

// growStack grows a new goroutine's stack while it has few frames to copy.
// Growing it later, in two steps, takes a tenth of a small call's time.
//
//go:noinline
func growStack() {
	var frame [10 << 10]byte
	runtime.KeepAlive(&frame)
}

func (s *Server) streamHandler(fullMethod string, desc grpc.StreamDesc) grpc.StreamHandler {
	return func(impl any, stream grpc.ServerStream) error {
		if err := connOf(stream.Context()).BeforeCall(); err != nil {
			return statusOf(err)
		}
		ctx, c, isOurs := s.open(stream.Context(), fullMethod)
		defer c.End()
		if !isOurs {
			return desc.Handler(impl, stream)
		}
		if c.isBatch {
			release, err := c.AdmitStream(ctx)
			if err != nil {
				return statusOf(err)
			}
			defer release()
		}
		return desc.Handler(impl, &callStream{stream, ctx, c, !desc.ClientStreams})
	}
}

type callStream struct {
	grpc.ServerStream
	ctx           context.Context //nolint:containedctx // A stream carries its context.
	call          call
	hasOneRequest bool
}

func (s *callStream) Context() context.Context { return s.ctx }

// RecvMsg gives a *wire.Message its bytes, and decodes any other message in its turn.
func (s *callStream) RecvMsg(m any) error {
	c := s.call
	var stop <-chan struct{}
	if !c.mayFinish {
		if c.s.stopping.Err() != nil {
			return errStopping
		}
		stop = c.s.stopping.Done()
	}
	message, err := c.receive(s.ctx, s.ServerStream.RecvMsg, stop)
	if err != nil {
		return err
	}
	if raw, ok := m.(*wire.Message); ok {
		*raw = message
		return nil
	}
	if s.hasOneRequest {
		c.ReceivedLast(message.Data.Len())
	}
	endTurn, err := c.s.takeTurn(s.ctx, c.route, message.Data.Len())
	if err != nil {
		return err
	}
	defer endTurn()
	return c.s.decode(message, m.(proto.Message))
}

func (s *callStream) SendMsg(m any) error {
	message, sent, err := s.call.send(s.ctx, m)
	if err != nil {
		return err
	}
	err = s.ServerStream.SendMsg(message)
	if s.ServerStream.Context().Err() != nil {
		sent() // The call was cancelled, so this response may have been dropped without a word.
	}
	if status.Code(err) == codes.Unavailable { // That is gRPC's word for a connection that has ended.
		return statusOf(cmp.Or(context.Cause(s.ctx), context.Canceled))
	}
	return err
}

// A route says what a method's calls wait for, over gRPC and HTTP alike.
type route struct {
	isEssential bool // a small request takes no turn
	isJudged    bool // a request takes its turn at the judge, and not at solving
	isBatch     bool // the call counts against MaxStreams
	mayFinish   bool // the call goes on receiving while the server stops
}

// routes has the server's own methods. An embedder's have none.
var routes = map[string]route{
	candyv1.CandyService_Solve_FullMethodName:         {isEssential: true},
	candyv1.CandyService_SolveBatch_FullMethodName:    {isBatch: true},
	candyv1.JudgeService_SolveText_FullMethodName:     {},
	candyv1.JudgeService_Check_FullMethodName:         {isJudged: true},
	candyv1.JudgeService_GenerateSuite_FullMethodName: {isJudged: true},
	candyv1.JudgeService_Trace_FullMethodName:         {isJudged: true},
	candyv1.BulkService_SolveFile_FullMethodName:      {isBatch: true, mayFinish: true},
	candyv1.BulkService_CheckBatch_FullMethodName:     {isBatch: true, isJudged: true},

	grpc_health_v1.Health_Check_FullMethodName: {isEssential: true},
	grpc_health_v1.Health_List_FullMethodName:  {isEssential: true},
	grpc_health_v1.Health_Watch_FullMethodName: {isEssential: true},

	reflectionv1.ServerReflection_ServerReflectionInfo_FullMethodName:      {},
	reflectionv1alpha.ServerReflection_ServerReflectionInfo_FullMethodName: {},
}

// takeTurn waits until the server may work on a request of some size. The caller must call end.
func (s *Server) takeTurn(ctx context.Context, r route, size int) (end func(), err error) {
	if r.isEssential && size <= limit.SmallBytes {
		return func() {}, nil
	}
	queue := s.limits.Solving
	if r.isJudged {
		queue = s.limits.Judging
	}
	end, err = limit.From(ctx).TakeTurn(ctx, queue, size)
	return end, statusOf(err)
}

// unpackedSize returns the size of a gzipped request if that is small, and otherwise the most that it may be.
func unpackedSize(gzipped wire.Message) int {
	if gzipped.Data.Len() > limit.SmallBytes {
		return wire.MaxMessage
	}
	unpacked, err := gzipped.Gunzip(limit.SmallBytes)
	if err != nil {
		return wire.MaxMessage
	}
	defer unpacked.Data.Free()
	return unpacked.Data.Len()
}
