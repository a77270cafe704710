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

func withSocket(c meteredConn, isDialled bool) net.Conn {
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
	maxUnsent := writePiece
	_, isBare := c.Conn.(*net.TCPConn)
	if isDialled && isBare {
		maxUnsent = 8 * writePiece
		c.meter.queued = func() int64 { return queuedBytes(socket) }
	}
	_ = socket.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
	})
	if !isBare {
		return c // A wrapper's own Write must not be bypassed.
	}
	return socketConn{c, socket}
}

// queuedBytes returns how many bytes the other end has not acknowledged.
func queuedBytes(socket syscall.RawConn) int64 {
	var queued int
	_ = socket.Control(func(fd uintptr) { queued, _ = unix.IoctlGetInt(int(fd), unix.SIOCOUTQ) })
	return int64(queued)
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
