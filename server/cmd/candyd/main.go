// Candyd serves the API of candy.v1 over gRPC and HTTP.
//
// It is package server with flags (main.go), listeners, signals and a port for metrics (serve.go). It also
// reads its token file and certificate again when they change.
package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/socket"
	"github.com/candyring/candyring/server/internal/limit"
)

func main() { os.Exit(run()) }

// The exit codes, besides 0 after a clean stop.
const (
	exitUsage       = 2
	exitCannotServe = 3
)

func run() int {
	var o options
	exitCode := exitUsage // applies if the command fails
	cmd := &cobra.Command{
		Use:   "candyd",
		Short: `Serve "Dividing candy" over gRPC and HTTP`,
		Long: `candyd serves CandyService, JudgeService and BulkService of candy.v1, with health and reflection,
until SIGTERM or Ctrl-C.

Each flag can also be set as a variable: CANDYD_LISTEN, CANDYD_MAX_STREAMS and so on.
CANDYD_TOKEN holds a token itself. A flag beats its variable.`,
		Example: `  candyd
  candyd --http-listen 127.0.0.1:8080
  candyd --listen :50051 --tls-cert server.crt --tls-key server.key --token-file token
  candyd --listen unix:/run/candy.sock --metrics-listen 127.0.0.1:9090`,
		Version:       config.Version(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	o.declare(cmd)
	// Cobra adds --help and --version later. Those two cannot be set by a variable.
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	own.AddFlagSet(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := config.FromEnv("CANDYD", own); err != nil {
			return err
		}
		if err := o.check(); err != nil {
			return err
		}
		exitCode = exitCannotServe
		return serve(cmd.Context(), &o)
	}
	if err := cmd.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "candyd:", escape.Text(err.Error()))
		return exitCode
	}
	return 0
}

type options struct {
	listen                              string
	httpListen, metricsListen           string
	origins                             []string
	workers, maxStreams, maxConnections int
	maxMemory                           config.Size
	maxAge                              time.Duration
	grace, drainDelay                   time.Duration
	tokenFile                           string
	tlsCert, tlsKey, tlsClientCA        string
	logLevel                            slog.Level
	logFormat                           string
}

func (o *options) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:50051",
		"serve on this `address`: host:port or unix:PATH")
	flags.StringVar(&o.httpListen, "http-listen", "",
		"also serve POST /solve, and the unary calls as JSON, on this `address`")
	flags.StringSliceVar(&o.origins, "http-allow-origin", nil,
		"let pages from these `origins` call over HTTP: such as https://oj.example, or *")
	flags.IntVar(&o.workers, "workers", runtime.GOMAXPROCS(0), "size of the worker pool")
	flags.IntVar(&o.maxStreams, "max-streams", limit.DefaultStreams, "streaming calls that may be open at once")
	flags.IntVar(&o.maxConnections, "max-connections", limit.DefaultConnections,
		"connections that may be open at once, if the limit on open files allows")
	flags.DurationVar(&o.maxAge, "max-connection-age", 0,
		"ask a caller to reconnect after this time, so that it finds new replicas (default never)")
	flags.Var(&o.maxMemory, "max-memory",
		"memory that the process may use (default 1GB, and 64MB more for each worker past 4)")
	flags.DurationVar(&o.grace, "grace", 10*time.Second, "time allowed for stopping")
	flags.DurationVar(&o.drainDelay, "drain-delay", 0,
		"time to go on serving after health has turned NOT_SERVING, before stopping begins")
	flags.StringVar(&o.metricsListen, "metrics-listen", "",
		"serve /metrics and /healthz over plain HTTP on this `address`")
	flags.StringVar(&o.tokenFile, "token-file", "",
		"require a bearer token of every call except health checks; each line of this `file` is one")
	flags.StringVar(&o.tlsCert, "tls-cert", "",
		"serve TLS with the certificate in this `file`, read anew for each connection")
	flags.StringVar(&o.tlsKey, "tls-key", "",
		"`file` of the certificate's key")
	flags.StringVar(&o.tlsClientCA, "tls-client-ca", "",
		"require client certificates signed by an authority in this `file`")
	flags.TextVar(&o.logLevel, "log-level", slog.LevelInfo,
		"least `level` to log: debug, info, warn, error")
	config.Choice(cmd, &o.logFormat, "log-format", "format of the log", "text", "json")
}

const maxWorkers = 4096

func (o *options) check() error {
	switch {
	case o.workers < 1 || o.workers > maxWorkers:
		return fmt.Errorf("--workers must be from 1 to %d", maxWorkers)
	case o.maxStreams < 1 || o.maxConnections < 1:
		return errors.New("--max-streams and --max-connections must be at least 1")
	case o.maxMemory != 0 && o.maxMemory < limit.MinMemory:
		return fmt.Errorf("--max-memory must be at least %dMB", limit.MinMemory>>20)
	case o.grace < 0 || o.drainDelay < 0 || o.maxAge < 0:
		return errors.New("--grace, --drain-delay and --max-connection-age must not be negative")
	case (o.tlsCert == "") != (o.tlsKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case o.tlsClientCA != "" && o.tlsCert == "":
		return errors.New("--tls-client-ca needs --tls-cert and --tls-key")
	case len(o.origins) > 0 && o.httpListen == "":
		return errors.New("--http-allow-origin needs --http-listen")
	}
	if _, err := socket.Origins(strings.Join(o.origins, ",")); err != nil {
		return fmt.Errorf("--http-allow-origin: %w", err)
	}
	_, _, err := socket.SplitAddress(o.listen)
	for _, optional := range []string{o.httpListen, o.metricsListen} {
		if err == nil && optional != "" {
			_, _, err = socket.SplitAddress(optional)
		}
	}
	return err
}

func (o *options) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: o.logLevel}
	if o.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
