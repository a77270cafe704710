package main

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"syscall"

	"github.com/candyring/candyring/internal/address"
)

func listen(addr string) (net.Listener, error) {
	network, rest, err := address.Split(addr)
	if err != nil {
		return nil, err
	}
	if network == "unix" && abandoned(rest) {
		_ = os.Remove(rest)
	}
	return net.Listen(network, rest)
}

// abandoned reports whether path is the socket of a server that was killed.
func abandoned(path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return false
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// addressOf is a listener's address, in the form that flags take.
func addressOf(l net.Listener) string {
	if l.Addr().Network() == "unix" {
		return "unix:" + l.Addr().String()
	}
	return l.Addr().String()
}
