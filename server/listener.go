package server

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/candyring/candyring/server/internal/admission"
)

// A conn is a connection that has a seat.
type conn struct {
	net.Conn
	caller *admission.Caller
	used   atomic.Bool // it has carried a call
}

func (c *conn) Close() error {
	c.caller.Disconnect()
	return nil
}

// acceptPause is the time between tries while the process is out of file descriptors.
const acceptPause = 50 * time.Millisecond

// accept returns the next connection that gets a seat. While it waits for one,
// further connections wait in the listener's backlog.
func (s *Server) accept(l net.Listener) (*conn, error) {
	for {
		raw, err := l.Accept()
		//nolint:staticcheck // gRPC and net/http tell the same errors apart in the same way.
		if failure, ok := errors.AsType[net.Error](err); ok && failure.Temporary() && s.stopping.Err() == nil {
			time.Sleep(acceptPause)
			continue
		}
		if err != nil {
			return nil, err
		}
		hangUp := func() { _ = raw.Close() }
		caller, err := s.rooms.Connections.Connect(s.stopping, hangUp)
		if err == nil {
			return &conn{Conn: raw, caller: caller}, nil
		}
		hangUp()
	}
}

// serveListener gives each connection of l to serve, in a goroutine, and closes l. It returns nil
// when Shutdown has finished, and otherwise the error that stopped it.
func (s *Server) serveListener(l net.Listener, serve func(*conn)) error {
	defer l.Close()
	if !s.begin() {
		return nil
	}
	unhook := context.AfterFunc(s.stopping, func() { _ = l.Close() })
	defer unhook()
	c, err := s.accept(l)
	for ; err == nil; c, err = s.accept(l) {
		s.startConn(c, serve)
	}
	s.running.Done()
	if s.stopping.Err() == nil {
		return err
	}
	<-s.stopped.Done()
	return nil
}

func (s *Server) startConn(c *conn, serve func(*conn)) {
	s.running.Go(func() {
		defer c.Close()
		cancelCutOff := context.AfterFunc(s.cutOff, c.caller.Disconnect)
		defer cancelCutOff()
		// A graceful stop would wait for a connection that has never sent anything.
		cancelStop := context.AfterFunc(s.stopping, func() {
			if !c.used.Load() {
				c.caller.Disconnect()
			}
		})
		defer cancelStop()
		serve(c)
	})
}

// A singleListener gives one connection to a server that only knows listeners.
type singleListener struct {
	pending chan net.Conn
	addr    net.Addr
	closed  *stage
}

func newSingleListener(c net.Conn) *singleListener {
	l := &singleListener{pending: make(chan net.Conn, 1), addr: c.LocalAddr(), closed: newStage()}
	l.pending <- c
	return l
}

func (l *singleListener) Accept() (net.Conn, error) {
	select {
	case c := <-l.pending:
		return c, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l *singleListener) Close() error {
	l.closed.reach()
	return nil
}

func (l *singleListener) Addr() net.Addr { return l.addr }
