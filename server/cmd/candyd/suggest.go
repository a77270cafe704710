package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/candyring/candyring/internal/escape"
)

// suggest logs a grpcurl line that calls this server from this machine.
func (o *options) suggest(ctx context.Context, logger *slog.Logger, addr net.Addr, hasToken bool) {
	line := "grpcurl -plaintext"
	if o.tlsCert != "" {
		line = "grpcurl -insecure" // The certificate is unlikely to name a loopback address.
	}
	if o.tlsClientCA != "" {
		line += " -cert client.crt -key client.key"
	}
	if o.tokenFile != "" {
		line += ` -H "authorization: Bearer $(tr -d '\r' <` + shellquote.Join(o.tokenFile) + ` | grep -m 1 .)"`
	} else if hasToken {
		line += ` -H "authorization: Bearer $CANDYD_TOKEN"`
	}
	target := addr.String()
	if tcp, ok := addr.(*net.TCPAddr); !ok {
		path, _ := filepath.Abs(target)
		target = "unix://" + path
	} else if tcp.IP.IsUnspecified() {
		target = fmt.Sprintf("localhost:%d", tcp.Port)
	}
	line += ` -d '{"candies":[2,2,4]}' ` + shellquote.Join(target) + " candy.v1.CandyService/Solve"

	if o.logFormat == "json" {
		logger.Info("try it", "command", line)
	} else if logger.Enabled(ctx, slog.LevelInfo) {
		// The logger would escape the quotes, and then the line could not be pasted into a shell.
		fmt.Fprintln(os.Stderr, escape.Text(line))
	}
}
