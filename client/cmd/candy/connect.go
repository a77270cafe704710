package main

import (
	"crypto/tls"
	"errors"
	"runtime"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
)

const connectionHelp = `With no --server, the cases are solved in this process and no port is opened. The
connection flags can also be set as CANDY_SERVER, CANDY_TLS_CA and so on, and CANDY_TOKEN
holds a token itself.`

// A connection holds the flags that say which servers to use.
type connection struct {
	flags               *pflag.FlagSet
	servers             string
	tls, plaintextToken bool
	ca, cert, key, name string
	tokenFile           string
}

func connectionFlags(cmd *cobra.Command) *connection {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	c := &connection{flags: flags}
	flags.StringVar(&c.servers, "server", "",
		"use candyd at these `addresses`: host:port, a URL or unix:PATH, with commas between")
	flags.BoolVar(&c.tls, "tls", false, "connect with TLS; any --tls-... flag implies it")
	flags.StringVar(&c.ca, "tls-ca", "", "trust the authorities in this `file`, not the system's")
	flags.StringVar(&c.cert, "tls-cert", "", "present the client certificate in this `file`")
	flags.StringVar(&c.key, "tls-key", "", "`file` of the client certificate's key")
	flags.StringVar(&c.name, "tls-server-name", "", "expect this `name` in the server's certificate")
	flags.StringVar(&c.tokenFile, "token-file", "", "send the bearer token in this `file`")
	flags.BoolVar(&c.plaintextToken, "allow-plaintext-token", false,
		"send the token beyond loopback even without TLS")
	cmd.Flags().AddFlagSet(flags)
	return c
}

func localSolver() engine.Solver { return engine.NewLocal(runtime.GOMAXPROCS(0)) }

// openSolver returns the local solver, or with --server the remote one. The caller must call closeSolver.
func (c *connection) openSolver(
	con *console.Console, limits candy.Limits,
) (solver engine.Solver, closeSolver func(), err error) {
	if err := config.FromEnv("CANDY", c.flags); err != nil {
		return nil, nil, usageError(err.Error())
	}
	if c.servers == "" {
		return localSolver(), func() {}, c.checkUnused()
	}
	conn, err := c.dial(con)
	if err != nil {
		return nil, nil, err
	}
	return conn.Solver(limits), func() { _ = conn.Close() }, nil
}

// checkUnused returns an error if a flag was given that has no effect without a server.
func (c *connection) checkUnused() (err error) {
	c.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "server" {
			err = usageError("--" + flag.Name + " needs --server")
		}
	})
	return err
}

func (c *connection) dial(con *console.Console) (*remote.Conn, error) {
	tlsConfig, err := c.tlsConfig()
	if err != nil {
		return nil, err
	}
	token, err := config.Token(c.tokenFile, "CANDY_TOKEN")
	if err != nil {
		return nil, err
	}
	cfg := remote.Config{TLS: tlsConfig, Token: token, PlaintextToken: c.plaintextToken}
	for addr := range strings.SplitSeq(c.servers, ",") {
		cfg.Addrs = append(cfg.Addrs, strings.TrimSpace(addr))
	}
	conn, err := remote.Dial(cfg)
	if errors.Is(err, remote.ErrPlaintextToken) {
		return nil, usageError(err.Error() + "; add --tls, or --allow-plaintext-token")
	}
	if err != nil {
		return nil, usageError(err.Error())
	}
	conn.OnFull = sync.OnceFunc(func() { con.Status("candy: the server is full; waiting for a turn") })
	return conn, nil
}

// tlsConfig returns nil if no flag asks for TLS.
func (c *connection) tlsConfig() (tlsConfig *tls.Config, err error) {
	if (c.cert == "") != (c.key == "") {
		return nil, usageError("--tls-cert and --tls-key go together")
	}
	if c.tls || c.ca != "" || c.cert != "" || c.name != "" {
		tlsConfig = &tls.Config{ServerName: c.name}
	}
	if c.cert != "" {
		tlsConfig.Certificates, err = config.Certificates(c.cert, c.key)
		if err != nil {
			return nil, err
		}
	}
	if c.ca != "" {
		tlsConfig.RootCAs, err = config.Authorities(c.ca)
	}
	return tlsConfig, err
}
