package server

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"

	"google.golang.org/grpc/credentials"
)

// offerHTTP returns a copy of a configuration, or of nil, that lets a caller choose either version of HTTP.
func offerHTTP(config *tls.Config) *tls.Config {
	if config == nil {
		return nil
	}
	offering := config.Clone()
	offering.NextProtos = []string{"h2", "http/1.1"}
	if config.GetConfigForClient != nil {
		offering.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			chosen, err := config.GetConfigForClient(hello)
			return offerHTTP(chosen), err
		}
	}
	return offering
}

// loggedTLS is gRPC's TLS, which by itself would log no failed handshake.
type loggedTLS struct {
	credentials.TransportCredentials
	log *callLog
}

func (t loggedTLS) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := t.TransportCredentials.ServerHandshake(raw)
	if err != nil {
		t.log.failedHandshake(fmt.Sprintf("%s: %v", raw.RemoteAddr(), err))
	}
	return conn, info, err
}

// httpErrors is net/http's log, which is the only place where it tells of a failed handshake.
type httpErrors struct{ log *callLog }

func (e httpErrors) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if failure, ok := strings.CutPrefix(text, "http: TLS handshake error from "); ok {
		e.log.failedHandshake(failure)
	} else {
		e.log.logger.Debug(text)
	}
	return len(line), nil
}

// failedHandshake takes the caller's address and the cause. A probe that only connects is no failure.
func (l *callLog) failedHandshake(failure string) {
	if !strings.HasSuffix(failure, ": "+io.EOF.Error()) {
		l.handshakes.Do(func() { l.logger.Warn("a TLS handshake failed", "error", failure) })
	}
}
