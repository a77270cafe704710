package server

import (
	"context"
	"net"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/peer"
)

// A connSet is the open connections. gRPC neither caps them nor lets us close one.
type connSet struct {
	mu       sync.Mutex
	open     map[*conn]struct{}
	refusing bool
}

func (s *connSet) add(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusing || len(s.open) >= maxConns {
		return false
	}
	if s.open == nil {
		s.open = map[*conn]struct{}{}
	}
	s.open[c] = struct{}{}
	return true
}

// refuse takes no more connections, and closes those that match.
func (s *connSet) refuse(match func(*conn) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusing = true
	for c := range s.open {
		if match(c) {
			_ = c.Conn.Close()
		}
	}
}

type listener struct {
	net.Listener
	set *connSet
}

func (l listener) Accept() (net.Conn, error) {
	for {
		raw, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if c := (&conn{Conn: raw, set: l.set, uploads: newGate(connUploads)}); l.set.add(c) {
			return c, nil
		}
		_ = raw.Close()
	}
}

type conn struct {
	net.Conn
	set     *connSet
	uploads *gate
	used    atomic.Bool // it has carried a call
}

func (c *conn) Close() error {
	c.set.mu.Lock()
	delete(c.set.open, c)
	c.set.mu.Unlock()
	return c.Conn.Close()
}

// The address is all that gRPC tells a call of its connection, so it leads back here.
type connAddr struct {
	net.Addr
	conn *conn
}

func (c *conn) LocalAddr() net.Addr { return connAddr{c.Conn.LocalAddr(), c} }

func connOf(ctx context.Context) *conn {
	p, _ := peer.FromContext(ctx)
	return p.LocalAddr.(connAddr).conn
}
