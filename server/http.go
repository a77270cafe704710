package server

import (
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
)

// What a caller may send over HTTP/2 before the server reads it. The connection's window covers
// those of all its calls, so calls that wait in a line cannot hold up one that has a seat.
const (
	httpCallsPerConn = 24
	httpCallWindow   = 128 << 10
	httpFrameSize    = 16 << 10
)

const noRoute = "there is no such call; POST to /solve, to /candy.v1.CandyService/Solve, " +
	"or to /candy.v1.JudgeService/ and SolveText, Check, GenerateSuite or Trace"

// HTTPHandler returns the handler of POST /solve, and of the unary calls in the Connect protocol.
// It has the server's tokens, caps on calls, logs and metrics, and Shutdown waits for its calls.
// TLS and the caps on connections are left to the http.Server, and gRPC's options do not apply.
func (s *Server) HTTPHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /solve", s.solveFile)
	s.addConnectRoutes(mux, &candyv1.CandyService_ServiceDesc, candyService{s: s}, s.rooms.Solve.Calls)
	s.addConnectRoutes(mux, &candyv1.JudgeService_ServiceDesc, judgeService{s: s}, s.rooms.SmallBodies)
	return s.withExchange(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" && (r.Method == http.MethodPost || r.URL.Path == "/") {
			http.Error(w, noRoute, http.StatusNotFound)
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

// ServeHTTPListener is Serve for HTTP/1.1 and HTTP/2. It serves HTTPHandler, with
// the server's TLS and its caps on connections.
func (s *Server) ServeHTTPListener(l net.Listener) error {
	handler := s.HTTPHandler()
	return s.serveListener(l, func(c *conn) { s.serveHTTP(&httpConn{conn: c}, handler) })
}

type connKey struct{}

// lingerTime is how long a caller may go on sending a body that has been refused.
const lingerTime = 2 * time.Second

// An httpConn can linger before it closes. Many clients read the response only when
// they have sent the whole body, and would otherwise see a reset in place of the refusal.
type httpConn struct {
	*conn
	lingers atomic.Bool
}

func (c *httpConn) Close() error {
	if c.lingers.Swap(false) {
		_ = c.SetReadDeadline(time.Now().Add(lingerTime))
		_, _ = io.Copy(io.Discard, c.Conn)
	}
	return c.conn.Close()
}

func (s *Server) serveHTTP(c *httpConn, handler http.Handler) {
	base := context.WithValue(c.caller.Gone, connKey{}, c)
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return base },
		ErrorLog:          slog.NewLogLogger(s.log.logger.Handler(), slog.LevelDebug),
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: silenceTimeout,
		IdleTimeout:       idleTimeout,
		Protocols:         new(http.Protocols),
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams:          httpCallsPerConn,
			MaxReceiveBufferPerStream:     httpCallWindow,
			MaxReceiveBufferPerConnection: httpCallsPerConn * httpCallWindow,
			MaxReadFrameSize:              httpFrameSize,
			SendPingTimeout:               pingInterval,
			PingTimeout:                   silenceTimeout,
		},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	var secured net.Conn = c
	if s.httpTLS != nil {
		secured = tls.Server(c, s.httpTLS)
	}
	s.running.Go(func() { _ = server.Serve(newSingleListener(secured)) })
	select {
	case <-s.stopping.Done():
	case <-c.caller.Gone.Done():
	}
	_ = server.Shutdown(c.caller.Gone)
}

// offerHTTP returns a copy of a configuration, or of nil, that lets a caller choose either version of HTTP.
func offerHTTP(config *tls.Config) *tls.Config {
	if config == nil {
		return nil
	}
	offering := config.Clone()
	offering.NextProtos = []string{"h2", "http/1.1"}
	if config.GetConfigForClient != nil {
		offering.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := config.GetConfigForClient(hello)
			return offerHTTP(chosen), err
		}
	}
	return offering
}
