package server

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math"
	"net/http"

	"connectrpc.com/connect"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

var errQuery = service.Invalid(errors.New("this call takes no query parameters; put its fields in the body"))

// addConnectRoute serves a unary call with connect-go.
func addConnectRoute[In, Out any](
	mux *http.ServeMux, path string, method func(context.Context, *In) (*Out, error),
) {
	answer := func(ctx context.Context, r *request[In]) (response *Out, err error) {
		x := httpCallOf(ctx)
		if err = x.s.refuseRequest(r.err); err == nil {
			response, err = method(ctx, &r.message)
		}
		x.fail(err)
		return response, connectError(err)
	}
	admit := func(ctx context.Context, _ connect.Spec, _ connect.Peer, _ http.Header) (context.Context, error) {
		x := httpCallOf(ctx)
		x.fail(x.admit(ctx, routes[path]))
		return ctx, connectError(x.err)
	}
	handler := connect.NewUnaryHandlerSimple(path, answer, connectOptions, connect.WithRequestGate(admit))
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) { serveConnect(w, r, handler) })
}

// admit reads the whole request, and then waits for its turn. That lasts until the response is written.
func (x *httpCall) admit(ctx context.Context, r route) error {
	switch {
	case x.err != nil:
		return x.err
	case x.request.URL.RawQuery != "":
		return errQuery
	case x.request.ContentLength > wire.MaxMessage:
		return service.ErrLargeRequest
	}
	x.ctx = ctx
	data, err := mem.ReadAll(io.LimitReader(x, wire.MaxMessage+1), wire.Buffers)
	defer data.Free()
	if err != nil {
		return x.err
	}
	size := data.Len()
	if size > wire.MaxMessage {
		return service.ErrLargeRequest
	}
	x.body = data.Reader()
	x.call.ReceivedLast(size)
	if x.request.Header.Get("Content-Encoding")+x.request.Header.Get("Grpc-Encoding") != "" {
		size = unpackedBodySize(data)
	}
	x.endTurn, err = x.s.takeTurn(ctx, r, size)
	return err
}

// unpackedBodySize is unpackedSize for a body that may be gzipped, whole or after the prefix of gRPC-Web.
func unpackedBodySize(body mem.BufferSlice) int {
	const prefixBytes = 5
	if body.Len() > limit.SmallBytes {
		return wire.MaxMessage
	}
	whole := body.Materialize()
	for _, part := range [][]byte{whole, whole[min(prefixBytes, len(whole)):]} {
		if message := (wire.Message{Data: mem.BufferSlice{mem.SliceBuffer(part)}}); message.IsGzipped() {
			return unpackedSize(message)
		}
	}
	return len(whole)
}

var connectOptions = connect.WithHandlerOptions(
	connect.WithCodec(codec{"proto", proto.Marshal, wire.Decode}),
	connect.WithCodec(codec{"json", protojson.Marshal, wire.DecodeJSON}),
	connect.WithCodec(codec{"json; charset=utf-8", protojson.Marshal, wire.DecodeJSON}),
	connect.WithReadMaxBytes(wire.MaxMessage),
	connect.WithSendMaxBytes(wire.MaxMessage),
	connect.WithCompression("gzip",
		func() connect.Decompressor { return new(gunzip) },
		func() connect.Compressor { return gzip.NewWriter(io.Discard) }),
	connect.WithCompressMinBytes(math.MaxInt), // As over gRPC, responses are not compressed.
)

// ownFailures are the statuses with which connect-go refuses a request or a response by itself.
var ownFailures = map[int]codes.Code{
	http.StatusBadRequest:           codes.InvalidArgument,
	http.StatusUnsupportedMediaType: codes.InvalidArgument,
	http.StatusTooManyRequests:      codes.ResourceExhausted,
	http.StatusNotImplemented:       codes.Unimplemented,
}

func serveConnect(w http.ResponseWriter, r *http.Request, handler http.Handler) {
	x := httpCallOf(r.Context())
	served := false
	err := x.s.guardUnary(r.Context(), r.URL.Path, func(ctx context.Context) error {
		handler.ServeHTTP(w, r.WithContext(ctx))
		served = true
		if x.status == http.StatusUnsupportedMediaType {
			_, _ = io.WriteString(w, `this call needs "Content-Type: application/json"`+"\n")
		}
		if code, failed := ownFailures[x.status]; failed && x.err == nil {
			return status.Error(code, http.StatusText(x.status))
		}
		return x.err
	})
	if !served {
		x.fail(err)
		_ = connect.NewErrorWriter().Write(w, r, connectError(err))
	}
}

// A codec differs from connect-go's own in that it counts a request's
// lists before it decodes them, and refuses unknown fields in JSON.
type codec struct {
	name      string
	marshal   func(proto.Message) ([]byte, error)
	unmarshal func([]byte, proto.Message) error
}

func (c codec) Name() string                  { return c.name }
func (c codec) Marshal(m any) ([]byte, error) { return c.marshal(m.(proto.Message)) }

func (c codec) Unmarshal(data []byte, m any) error {
	m.(interface{ decode(codec, []byte) }).decode(c, data)
	return nil
}

// A request keeps its decoder's error for the handler, since connect-go would drop the error's details.
type request[T any] struct {
	message T
	err     error
}

func (r *request[T]) decode(c codec, data []byte) {
	r.err = c.unmarshal(data, any(&r.message).(proto.Message))
}

// gunzip stops just past the limit on a message. connect-go would unpack all of it, however large.
type gunzip struct {
	gzip.Reader
	limited io.LimitedReader
}

func (g *gunzip) Reset(r io.Reader) error {
	g.limited = io.LimitedReader{R: &g.Reader, N: wire.MaxMessage + 1}
	return g.Reader.Reset(r)
}

func (g *gunzip) Read(p []byte) (int, error) { return g.limited.Read(p) }

// connectError converts a status, or nil.
func connectError(err error) error {
	if err == nil {
		return nil
	}
	s := status.Convert(err).Proto()
	converted := connect.NewError(connect.Code(s.GetCode()), errors.New(s.GetMessage()))
	for _, packed := range s.GetDetails() {
		if detail, err := connect.NewErrorDetail(packed); err == nil {
			converted.AddDetail(detail)
		}
	}
	return converted
}
