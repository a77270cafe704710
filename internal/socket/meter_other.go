//go:build !linux

package socket

import "net"

func withSocket(c meteredConn) net.Conn { return c }
