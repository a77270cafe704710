// Package socket holds what both ends of a connection need, whatever is sent over it. It reads
// addresses and origins as users write them, and has a [Meter] that tells a slow peer from a dead one.
package socket

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// SplitAddress returns the arguments of net.Listen or net.Dial for host:port or unix:PATH.
func SplitAddress(addr string) (network, rest string, err error) {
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

// ServerAddress returns host:port or unix:PATH for a caller's address, which may also be
// a URL with http://, https:// or dns:///. The scheme is "" unless it is one of the first two.
func ServerAddress(given string) (addr, scheme string, err error) {
	if strings.HasPrefix(given, "unix:") && given != "unix:" {
		return given, "", nil
	}
	if strings.Contains(given, "@") { // The message must not repeat a password.
		return "", "", errors.New("an address takes no user or password; use a token")
	}
	addr = strings.TrimSuffix(strings.TrimPrefix(given, "dns:///"), "/")
	u, err := url.Parse(addr)
	if err == nil && defaultPorts[u.Scheme] != "" && strings.EqualFold(addr, u.Scheme+"://"+u.Host) {
		addr = u.Host
		scheme = u.Scheme
		if u.Port() == "" {
			addr += defaultPorts[scheme]
		}
	}
	if _, _, err := SplitAddress(addr); err != nil || strings.Contains(addr, "/") {
		const spellings = "host:port, unix:PATH, or a URL such as https://host:port"
		return "", "", fmt.Errorf("the address %q is not %s", given, spellings)
	}
	return addr, scheme, nil
}

// IsLocalAddress reports whether an address is a Unix socket or on loopback.
func IsLocalAddress(addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	return strings.HasPrefix(addr, "unix:") || host == "localhost" || net.ParseIP(host).IsLoopback()
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// Origins reads a list of origins with commas between them. It spells each as a browser does.
func Origins(list string) (origins []string, _ error) {
	if list == "" {
		return nil, nil
	}
	for given := range strings.SplitSeq(list, ",") {
		origin := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(given)), "/")
		if origin == "*" {
			origins = append(origins, origin)
			continue
		}
		u, err := url.Parse(origin)
		neverMatches := strings.ContainsFunc(origin, func(r rune) bool { return r == '*' || r > '~' })
		if err != nil || u.Hostname() == "" || origin != u.Scheme+"://"+u.Host || neverMatches {
			return nil, fmt.Errorf("%q is neither * nor an origin in ASCII, such as https://oj.example", given)
		}
		origins = append(origins, strings.TrimSuffix(origin, defaultPorts[u.Scheme]))
	}
	return origins, nil
}
