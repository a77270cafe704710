package main

import (
	"context"
	"crypto/tls"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/candyring/candyring/internal/config"
)

// renewingTLS returns a configuration that reads the certificate files again for each connection.
// That costs less than the handshake. If the files cannot be used, for example in the middle
// of a renewal, the last good certificates are served.
func (o *options) renewingTLS(logger *slog.Logger) (*tls.Config, error) {
	first, err := o.loadTLS()
	if err != nil {
		return nil, err
	}
	var good atomic.Pointer[tls.Config]
	good.Store(first)
	return &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		if fresh, err := o.loadTLS(); err != nil {
			logger.Warn("keeping the previous certificates", "error", err)
		} else {
			good.Store(fresh)
		}
		return good.Load(), nil
	}}, nil
}

func (o *options) loadTLS() (*tls.Config, error) {
	certificates, err := config.Certificates(o.tlsCert, o.tlsKey)
	if err != nil {
		return nil, err
	}
	tlsConfig := &tls.Config{Certificates: certificates}
	if o.tlsClientCA != "" {
		tlsConfig.ClientAuth = tls.RequireAndVerifyClientCert
		tlsConfig.ClientCAs, err = config.Authorities(o.tlsClientCA)
	}
	return tlsConfig, err
}

const tokenCheckInterval = time.Second

// followTokens calls set with the tokens in a file whenever they change, until ctx ends.
// It reads the file at intervals, which also works for a file that is replaced through a link.
func followTokens(
	ctx context.Context, file string, current []string, set func(...string) error, logger *slog.Logger,
) {
	// A pipe cannot be read again.
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return
	}
	lastRead := current
	warned := false
	for checks := time.Tick(tokenCheckInterval); ; {
		select {
		case <-checks:
		case <-ctx.Done():
			return
		}
		tokens, err := config.TokenLines(file)
		// A file that is half written could hold the start of a token. So two readings must agree.
		if err == nil && slices.Equal(tokens, lastRead) && !slices.Equal(tokens, current) {
			err = set(tokens...)
			current = tokens
			logger.Info("read new tokens", "tokens", len(tokens))
			warnOfComments(logger, tokens)
		}
		if err != nil && !warned {
			logger.Warn("keeping the previous tokens", "error", err)
		}
		warned = err != nil
		lastRead = tokens
	}
}

// warnOfComments exists because a label such as "# team a" would be a token that is easy to guess.
func warnOfComments(logger *slog.Logger, tokens []string) {
	if slices.ContainsFunc(tokens, func(token string) bool { return strings.HasPrefix(token, "#") }) {
		logger.Warn("a line that starts with # is accepted as a token; the token file has no comments")
	}
}
