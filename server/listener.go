package server

import (
	"context"
	"net"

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
