package main

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/grpc/test/bufconn"

	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/internal/settings"
	"github.com/candyring/candyring/server"
)

const connectionHelp = `With no --server, the service runs inside this process and no port is opened. The
connection flags can also be set as CANDY_SERVER, CANDY_TLS_CA and so on, and CANDY_TOKEN
holds a token itself.`

// A connection is the flags that say where the service is.
type connection struct {
	flags               *pflag.FlagSet
	servers             string
	tls, plaintextToken bool
	ca, cert, key       string
	tokenFile           string
}

func connectionFlags(cmd *cobra.Command) *connection {
	c := &connection{flags: pflag.NewFlagSet("", pflag.ContinueOnError)}
	c.flags.StringVar(&c.servers, "server", "", "use candyd at these `addresses`: host:port or unix:PATH, with commas between")
	c.flags.BoolVar(&c.tls, "tls", false, "connect with TLS; any --tls-... flag implies it")
	c.flags.StringVar(&c.ca, "tls-ca", "", "trust the authorities in this `file`, not the system's")
	c.flags.StringVar(&c.cert, "tls-cert", "", "present the client certificate in this `file`")
	c.flags.StringVar(&c.key, "tls-key", "", "`file` of the client certificate's key")
	c.flags.StringVar(&c.tokenFile, "token-file", "", "send the bearer token in this `file`")
	c.flags.BoolVar(&c.plaintextToken, "allow-plaintext-token", false, "send the token beyond loopback even without TLS")
	cmd.Flags().AddFlagSet(c.flags)
	return c
}

// open connects to the service. The caller must call done.
func (c *connection) open(ctx context.Context) (conn *remote.Conn, done func(), err error) {
	if err := settings.FromEnv("CANDY", c.flags); err != nil {
		return nil, nil, usageError(err.Error())
	}
	if c.servers == "" {
		c.flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && flag.Name != "server" {
				err = usageError("--" + flag.Name + " needs --server")
			}
		})
		if err != nil {
			return nil, nil, err
		}
		return embed(ctx)
	}
	cfg := remote.Config{PlaintextToken: c.plaintextToken}
	for addr := range strings.SplitSeq(c.servers, ",") {
		cfg.Addrs = append(cfg.Addrs, strings.TrimSpace(addr))
	}
	if cfg.TLS, err = c.tlsConfig(); err != nil {
		return nil, nil, err
	}
	if cfg.Token, err = settings.Token(c.tokenFile, "CANDY_TOKEN"); err != nil {
		return nil, nil, err
	}
	if conn, err = remote.Dial(cfg); errors.Is(err, remote.ErrPlaintextToken) {
		return nil, nil, usageError(err.Error() + "; add --tls, or --allow-plaintext-token")
	} else if err != nil {
		return nil, nil, usageError(err.Error())
	}
	return conn, func() { _ = conn.Close() }, nil
}

func (c *connection) tlsConfig() (config *tls.Config, err error) {
	if (c.cert == "") != (c.key == "") {
		return nil, usageError("--tls-cert and --tls-key go together")
	}
	if c.tls || c.ca != "" || c.cert != "" {
		config = &tls.Config{}
	}
	if c.cert != "" {
		if config.Certificates, err = settings.Certificates(c.cert, c.key); err != nil {
			return nil, err
		}
	}
	if c.ca != "" {
		config.RootCAs, err = settings.Authorities(c.ca)
	}
	return config, err
}

// embed starts the real server in this process, so that local and remote runs take one path.
func embed(ctx context.Context) (conn *remote.Conn, done func(), err error) {
	srv, err := server.New(server.Config{})
	if err != nil {
		return nil, nil, err
	}
	listener := bufconn.Listen(256 << 10)
	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
	if conn, err = remote.Dial(remote.Config{Addrs: []string{"localhost:0"}, Dialer: dial}); err != nil {
		return nil, nil, err
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = srv.Serve(listener) })
	return conn, func() {
		_ = conn.Close()
		_ = srv.Shutdown(ctx)
		serving.Wait()
	}, nil
}
