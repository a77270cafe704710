package server

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/protobuf/proto"

	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/admission"
)

// open waits for a seat for a gRPC call.
func open(ctx context.Context, room *admission.Room, c *conn) (*admission.Call, error) {
	// gRPC would keep a compressed copy of a response, and we could not tell when that has left.
	if err := grpc.SetSendCompressor(ctx, encoding.Identity); err != nil {
		return nil, err
	}
	call, err := room.Open(ctx, c.caller)
	return call, statusOf(err)
}

// respond wraps a response, so that the call keeps its seat until the response has left the process.
func respond(ctx context.Context, call *admission.Call, response []byte) *wire.Message {
	call.Sending()
	return wire.Tracked(ctx, response, call.Sent)
}

func (s *Server) unaryDoor(kind admission.Kind) unaryDoor {
	return func(ctx context.Context, c *conn, receive decoder, handle unaryHandler) (any, error) {
		call, err := open(ctx, kind.Calls, c)
		if err != nil {
			return nil, err
		}
		defer call.Close()
		reply, err := handle(ctx, func(m any) error { return s.upload(ctx, kind.Uploads, c, receive, m) })
		if err != nil {
			return nil, err
		}
		response, err := protobuf.encode(reply.(proto.Message))
		if err != nil {
			return nil, err
		}
		return respond(ctx, call, response), nil
	}
}

// judgeDoor is for calls whose messages may stay large. So one seat covers a call from end to end.
func (s *Server) judgeDoor(ctx context.Context, c *conn, receive decoder, handle unaryHandler) (any, error) {
	call, err := open(ctx, s.rooms.Judge, c)
	if err != nil {
		return nil, err
	}
	defer call.Close()
	var message wire.Message
	if err := s.await(call.Stall, func() error { return receive(&message) }); err != nil {
		return nil, err
	}
	request := message.Join()
	// The decoded request shares this memory, and an embedder's interceptor may keep it.
	if !s.grpc.hasExtraOptions {
		defer request.Free()
	}
	response, err := s.work(ctx, call, request.Len(), func(ctx context.Context) ([]byte, error) {
		return s.invoke(ctx, protobuf, request.ReadOnlyData(), handle)
	})
	if err != nil {
		return nil, err
	}
	return respond(ctx, call, response), nil
}

func (s *Server) streamDoor(kind admission.Kind) streamDoor {
	return func(c *conn, stream grpc.ServerStream, handle func(grpc.ServerStream) error) error {
		call, err := open(stream.Context(), kind.Calls, c)
		if err != nil {
			return err
		}
		defer call.Close()
		return handle(seatedStream{ServerStream: stream, s: s, conn: c, call: call, uploads: kind.Uploads})
	}
}

// A seatedStream is a stream of small messages that has a seat.
type seatedStream struct {
	grpc.ServerStream
	s       *Server
	conn    *conn
	call    *admission.Call
	uploads *admission.Room
}

func (s seatedStream) RecvMsg(m any) error {
	return s.s.upload(s.Context(), s.uploads, s.conn, s.ServerStream.RecvMsg, m)
}

func (s seatedStream) SendMsg(m any) error {
	response, err := protobuf.encode(m.(proto.Message))
	if err != nil {
		return err
	}
	return s.ServerStream.SendMsg(respond(s.Context(), s.call, response))
}

// upload receives a message in a seat, and decodes it into m. A pending receive can hold 4 MiB
// for as long as its sender likes, whatever the method and the flow-control window are.
func (s *Server) upload(ctx context.Context, room *admission.Room, c *conn, receive decoder, m any) error {
	seat, err := room.Enter(ctx, c.caller)
	if err != nil {
		return statusOf(err)
	}
	return s.await(seat.Stall, func() error {
		defer seat.Leave()
		var message wire.Message
		if err := receive(&message); err != nil {
			return err
		}
		seat.Stall(nil)
		buffer := message.Join()
		defer buffer.Free()
		return s.decode(protobuf, buffer.ReadOnlyData(), m.(proto.Message))
	})
}

// await stalls a seat and waits for receive, unless the seat is evicted or the server stops.
// A receive ends only when its call does, so it needs a goroutine of its own.
func (s *Server) await(stall func(evict func()), receive func() error) error {
	results := make(chan error, 2)
	stall(func() { results <- errSlowRequest })
	s.running.Go(func() {
		var err error
		defer func() { results <- err }()
		defer s.recoverTo(&err)
		err = receive()
	})
	select {
	case err := <-results:
		return err
	case <-s.stopping.Done():
	}
	select {
	case err := <-results:
		return err
	case <-time.After(admission.UploadGrace):
		return errStopping
	}
}
