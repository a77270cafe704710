//go:build !linux

package socket

import "net"

func withSocket(c meteredConn, _ bool) net.Conn { return c }
