package server

import (
	"crypto/tls"
	"errors"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"

	"connectrpc.com/connect"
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

const (
	noRoute = "there is no such call; POST to /solve, to /candy.v1.CandyService/Solve, " +
		"or to /candy.v1.JudgeService/ and SolveText, Check, GenerateSuite or Trace"
	noGRPC = "this port serves HTTP; make gRPC calls on the server's other port, " +
		"which candyd's --listen sets, and which is 50051 by default"
	noStreams = "a streaming call needs gRPC, on the port that candyd's --listen sets; " +
		"here, POST a file of any size to /solve, or each contestant to " +
		candyv1.JudgeService_Check_FullMethodName
)

var streamingMethods = []string{
	candyv1.CandyService_SolveBatch_FullMethodName,
	candyv1.BulkService_SolveFile_FullMethodName,
	candyv1.BulkService_CheckBatch_FullMethodName,
}

// withUsageHints tells a caller that has come to the wrong place where to go, in its own protocol.
func withUsageHints(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		contentType := r.Header.Get("Content-Type")
		_, pattern := mux.Handler(r)
		var directions string
		switch {
		case contentType == "application/grpc" || strings.HasPrefix(contentType, "application/grpc+"):
			directions = noGRPC
		case slices.Contains(streamingMethods, r.URL.Path):
			directions = noStreams
		case pattern == "" && (r.Method == http.MethodPost || r.URL.Path == "/"):
			directions = noRoute
		default:
			mux.ServeHTTP(w, r)
			return
		}
		// These protocols have their status in the response, and not in HTTP's.
		isGRPC := strings.HasPrefix(contentType, "application/grpc")
		if isGRPC || strings.HasPrefix(contentType, "application/connect+") {
			err := connect.NewError(connect.CodeUnimplemented, errors.New(directions))
			_ = connect.NewErrorWriter().Write(w, r, err)
			return
		}
		http.Error(w, directions, http.StatusNotFound)
	})
}
