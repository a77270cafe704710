// Package address reads the addresses that servers listen on and clients dial.
package address

import (
	"fmt"
	"net"
	"strconv"
	"strings"
)

// Split returns the arguments of net.Listen or net.Dial for host:port or unix:PATH.
func Split(addr string) (network, rest string, err error) {
	if path, ok := strings.CutPrefix(addr, "unix:"); ok && path != "" {
		return "unix", strings.TrimPrefix(path, "//"), nil
	}
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", "", fmt.Errorf("the address %q is neither host:port nor unix:PATH", addr)
	}
	return "tcp", addr, nil
}

// Local reports whether an address is a Unix socket or on loopback.
func Local(addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	return strings.HasPrefix(addr, "unix:") || host == "localhost" || net.ParseIP(host).IsLoopback()
}
