package server

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"

	"github.com/candyring/candyring/server/internal/limit"
)

// A listener tells the limits of each connection. While one waits for room, the rest wait in the backlog.
type listener struct {
	net.Listener
	s *Server
}

func (l listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c, err := l.s.limits.Accept(l.s.cutOff)
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	// A graceful stop would wait for a connection that has never sent anything.
	unhook := context.AfterFunc(l.s.stopping, func() {
		if !c.IsUsed() {
			c.Close()
		}
	})
	context.AfterFunc(c.Closed, func() {
		unhook()
		_ = raw.Close()
	})
	return conn{c.Meter.Wrap(raw), c}, nil
}

type conn struct {
	net.Conn
	limited *limit.Conn
}

func (c conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.limited.AfterRead(n) != nil {
		_ = c.Conn.Close() // net/http would otherwise answer this error with status 400.
		return 0, net.ErrClosed
	}
	return n, err
}

func (c conn) Close() error {
	c.limited.Close()
	return c.Conn.Close()
}

// LocalAddr carries the connection to its calls. It is what gRPC and net/http both pass on, also under TLS.
func (c conn) LocalAddr() net.Addr { return localAddr{c.Conn.LocalAddr(), c.limited} }

// connOf returns the connection of a gRPC call.
func connOf(ctx context.Context) *limit.Conn {
	caller, _ := peer.FromContext(ctx)
	return caller.LocalAddr.(localAddr).conn
}

type localAddr struct {
	net.Addr
	conn *limit.Conn
}

// serve runs a transport on l, and closes l. It returns nil when Shutdown has
// finished, and otherwise the error that stopped it.
func (s *Server) serve(l net.Listener, transport func(net.Listener) error) error {
	defer l.Close()
	if !s.begin() {
		return nil
	}
	err := transport(listener{l, s})
	s.running.Done()
	if s.stopping.Err() == nil {
		return err
	}
	<-s.stopped.Done()
	return nil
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

// loggedTLS is gRPC's TLS, which by itself would log no failed handshake.
type loggedTLS struct {
	credentials.TransportCredentials
	log *callLog
}

func (t loggedTLS) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := t.TransportCredentials.ServerHandshake(raw)
	if err != nil {
		t.log.failedHandshake(fmt.Sprintf("%s: %v", raw.RemoteAddr(), err))
	}
	return conn, info, err
}

// httpErrors is net/http's log, which is the only place where it tells of a failed handshake.
type httpErrors struct{ log *callLog }

func (e httpErrors) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if failure, ok := strings.CutPrefix(text, "http: TLS handshake error from "); ok {
		e.log.failedHandshake(failure)
	} else {
		e.log.logger.Debug(text)
	}
	return len(line), nil
}

// failedHandshake takes the caller's address and the cause. A probe that only connects is no failure.
func (l *callLog) failedHandshake(failure string) {
	if !strings.HasSuffix(failure, ": "+io.EOF.Error()) {
		l.handshakes.Do(func() { l.logger.Warn("a TLS handshake failed", "error", failure) })
	}
}
