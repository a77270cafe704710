package socket

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// A socketConn counts the bytes that each system call takes, so it need not cut a long write into pieces.
type socketConn struct {
	meteredConn
	socket syscall.RawConn
}

func withSocket(c meteredConn) net.Conn {
	system, ok := c.Conn.(syscall.Conn)
	if !ok {
		return c
	}
	socket, err := system.SyscallConn()
	if err != nil {
		return c
	}
	// The system's buffer would hide a slow reader's progress. It grows to
	// megabytes, and a write would otherwise wait until a third of it is free.
	_ = socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, writePiece)
	})
	if _, isBare := c.Conn.(*net.TCPConn); !isBare {
		return c // A wrapper's own Write must not be bypassed.
	}
	return socketConn{c, socket}
}

func (c socketConn) Write(p []byte) (total int, err error) {
	var writeErr error
	err = c.socket.Write(func(fd uintptr) (done bool) {
		for total < len(p) {
			n, err := unix.Write(int(fd), p[total:])
			if errors.Is(err, unix.EAGAIN) {
				return false
			}
			if err != nil {
				writeErr = fmt.Errorf("write: %w", err)
				break
			}
			c.meter.written.Add(int64(n))
			total += n
		}
		return true
	})
	return total, cmp.Or(err, writeErr)
}
