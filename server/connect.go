package server

import (
	"context"
	"errors"
	"mime"
	"net/http"

	"connectrpc.com/connect"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/server/internal/admission"
)

var errQuery = invalid(errors.New("this call takes no query parameters; put its fields in the body"))

// addConnectRoutes serves a service's unary calls in the Connect protocol, with their gRPC handlers.
func (s *Server) addConnectRoutes(
	mux *http.ServeMux, desc *grpc.ServiceDesc, impl any, small *admission.Room,
) {
	for _, method := range desc.Methods {
		path := "/" + desc.ServiceName + "/" + method.MethodName
		handle := func(ctx context.Context, decode decoder) (any, error) {
			return method.Handler(impl, ctx, decode, nil)
		}
		mux.Handle("POST "+path, byContentType{
			"application/json":  s.connectHandler(path, protoJSON, small, handle),
			"application/proto": s.connectHandler(path, protobuf, small, handle),
		})
	}
}

// byContentType gives a request to the handler for its media type, without the body. connect-go would
// read that before the call has shown a token or has a seat, and would inflate all of it, however large.
type byContentType map[string]http.Handler

func (handlers byContentType) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	handler := handlers[mediaType]
	if handler == nil {
		http.Error(w, `this call needs "Content-Type: application/json"`, http.StatusUnsupportedMediaType)
		return
	}
	r = r.Clone(r.Context())
	r.Body = http.NoBody
	r.Header.Set("Content-Type", mediaType)
	r.Header.Del("Content-Encoding")
	handler.ServeHTTP(w, r)
}

func (s *Server) connectHandler(
	path string, c codec, small *admission.Room, handle unaryHandler,
) http.Handler {
	answer := func(ctx context.Context, _ *[]byte) (*[]byte, error) {
		x := exchangeOf(ctx)
		response, err := x.answer(ctx, path, small, func(ctx context.Context, body []byte) ([]byte, error) {
			if x.request.URL.RawQuery != "" {
				return nil, errQuery
			}
			return s.invoke(ctx, c, body, handle)
		})
		if err != nil {
			return nil, connectError(err)
		}
		return &response, nil
	}
	// As over gRPC, responses are not compressed.
	noGzip := connect.WithCompression("gzip", nil, nil)
	return connect.NewUnaryHandlerSimple(path, answer, connect.WithCodec(encoded(c.name)), noGzip)
}

// encoded is the connect.Codec, with this name, of responses that are already bytes.
type encoded string

func (e encoded) Name() string                { return string(e) }
func (encoded) Marshal(m any) ([]byte, error) { return *m.(*[]byte), nil }
func (encoded) Unmarshal([]byte, any) error   { return nil }

func connectError(err error) error {
	s := status.Convert(err).Proto()
	converted := connect.NewError(connect.Code(s.GetCode()), errors.New(s.GetMessage()))
	for _, packed := range s.GetDetails() {
		if detail, err := connect.NewErrorDetail(packed); err == nil {
			converted.AddDetail(detail)
		}
	}
	return converted
}
