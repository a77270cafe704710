package server

import (
	"crypto/tls"
	"log"
	"net"
	"net/http"

	"github.com/rs/cors"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
)

// httpFrameSize bounds a frame of HTTP/2. Each connection keeps a buffer as large as its largest frame.
const httpFrameSize = 64 << 10

// HTTPHandler returns the handler of POST /solve, GET /healthz, and the unary calls in Connect and gRPC-Web.
// It has the server's tokens, limits, logs and metrics, and Shutdown waits for its calls.
// TLS, the windows of HTTP/2 and the cap on connections are left to the http.Server.
// gRPC's options do not apply.
func (s *Server) HTTPHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /solve", s.postSolve)
	mux.HandleFunc("GET /healthz", s.healthz)
	addConnectRoute(mux, candyv1.CandyService_Solve_FullMethodName, s.service.Solve)
	addConnectRoute(mux, candyv1.JudgeService_SolveText_FullMethodName, s.service.SolveText)
	addConnectRoute(mux, candyv1.JudgeService_Check_FullMethodName, s.service.Check)
	addConnectRoute(mux, candyv1.JudgeService_GenerateSuite_FullMethodName, s.service.GenerateSuite)
	addConnectRoute(mux, candyv1.JudgeService_Trace_FullMethodName, s.service.Trace)
	handler := s.withHTTPCall(withUsageHints(mux))
	if s.cors == nil {
		return handler
	}
	return s.cors.Handler(handler) // It comes first, so that a page can read even that the server is full.
}

func newCORS(origins []string) *cors.Cors {
	if len(origins) == 0 {
		return nil // The library would allow any.
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{
			"Retry-After",
			"WWW-Authenticate",
			"Grpc-Status",
			"Grpc-Message",
			"Grpc-Status-Details-Bin",
		},
		AllowPrivateNetwork: true,
		MaxAge:              2 * 60 * 60, // seconds; Chromium allows no more
	})
}

// ServeHTTPListener is Serve for HTTP/1.1 and HTTP/2. It serves HTTPHandler, with
// the server's TLS and its caps on connections.
func (s *Server) ServeHTTPListener(l net.Listener) error {
	server := &http.Server{
		Handler:        s.HTTPHandler(),
		ErrorLog:       log.New(httpErrors{&s.log}, "", 0),
		MaxHeaderBytes: maxHeaderBytes,
		Protocols:      new(http.Protocols),
		HTTP2: &http.HTTP2Config{
			MaxReceiveBufferPerStream:     streamWindow,
			MaxReceiveBufferPerConnection: connWindow, // net/http documents only 4 MiB, so a test holds it to this.
			MaxReadFrameSize:              httpFrameSize,
		},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	return s.serve(l, func(l net.Listener) error {
		s.running.Go(func() {
			<-s.stopping.Done()
			_ = server.Shutdown(s.cutOff)
		})
		if s.httpTLS != nil {
			l = tls.NewListener(l, s.httpTLS)
		}
		return server.Serve(l)
	})
}
