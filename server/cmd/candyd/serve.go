package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/kernel"
	"github.com/candyring/candyring/internal/socket"
	"github.com/candyring/candyring/server"
	"github.com/candyring/candyring/server/internal/limit"
)

func serve(ctx context.Context, o *options) error {
	// Neither a closed terminal nor a lost reader of the log is a reason to stop serving.
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, os.Interrupt)
	defer stop()
	o.tuneRuntime()
	logger := o.logger()
	tokens, err := config.Tokens(o.tokenFile, "CANDYD_TOKEN")
	if err != nil {
		return err
	}
	warnOfComments(logger, tokens)
	srv, err := o.newServer(logger, tokens)
	if err != nil {
		return err
	}
	listeners, err := o.openListeners()
	defer listeners.close()
	if err != nil {
		return err
	}
	o.announce(ctx, logger, listeners, len(tokens) > 0)

	group, ctx := errgroup.WithContext(ctx)
	probes := probeServer(ctx)
	group.Go(func() error { return srv.Serve(listeners.grpc) })
	if listeners.http != nil {
		group.Go(func() error { return srv.ServeHTTPListener(listeners.http) })
	}
	if listeners.metrics != nil {
		group.Go(func() error { return probes.Serve(netutil.LimitListener(listeners.metrics, maxProbes)) })
	}
	serving, stopped := context.WithCancel(context.WithoutCancel(ctx))
	if o.tokenFile != "" {
		group.Go(func() error {
			followTokens(serving, o.tokenFile, tokens, srv.SetTokens, logger)
			return nil
		})
	}
	<-ctx.Done()
	stop() // A second signal ends the process at once.
	o.shutDown(serving, logger, srv)
	stopped()
	_ = probes.Close()
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (o *options) newServer(logger *slog.Logger, tokens []string) (srv *server.Server, err error) {
	cfg := server.Config{
		Workers:          o.workers,
		MaxStreams:       o.maxStreams,
		MaxConnections:   o.maxConnections,
		MaxConnectionAge: o.maxAge,
		MaxMemory:        int64(o.maxMemory),
		Logger:           logger,
		DrainDelay:       o.drainDelay,
		HTTPAllowOrigin:  strings.Join(o.origins, ","),
	}
	if o.metricsListen != "" {
		cfg.Metrics = prometheus.DefaultRegisterer
	}
	if o.tlsCert != "" {
		cfg.TLS, err = o.renewingTLS(logger)
		if err != nil {
			return nil, err
		}
	}
	srv, err = server.New(cfg)
	if err != nil || len(tokens) == 0 {
		return srv, err
	}
	return srv, srv.SetTokens(tokens...)
}

func (o *options) announce(ctx context.Context, logger *slog.Logger, l listeners, hasToken bool) {
	addr := addressOf(l.grpc)
	started := []slog.Attr{
		slog.String("address", addr),
		slog.String("version", config.Version()),
		slog.String("kernel", kernel.Name()),
		slog.Int("workers", o.workers),
	}
	isLocal := socket.IsLocalAddress(addr)
	if l.http != nil {
		started = append(started, slog.String("http", addressOf(l.http)))
		isLocal = isLocal && socket.IsLocalAddress(addressOf(l.http))
	}
	if l.metrics != nil {
		started = append(started, slog.String("metrics", addressOf(l.metrics)))
	}
	logger.LogAttrs(ctx, slog.LevelInfo, "listening", started...)
	o.suggest(ctx, logger, l.grpc.Addr(), hasToken)
	if !isLocal && !hasToken && o.tlsClientCA == "" {
		logger.Warn("listening beyond loopback with no authentication; see --token-file and --tls-client-ca")
	}
}

func (o *options) shutDown(ctx context.Context, logger *slog.Logger, srv *server.Server) {
	logger.Info("stopping", "grace", o.grace.String(), "drain_delay", o.drainDelay.String())
	// The process must exit within the grace, so some of it is kept for cutting off the last callers.
	reserve := min(o.grace/5, time.Second/2)
	ctx, cancel := context.WithTimeout(ctx, o.drainDelay+o.grace-reserve)
	defer cancel()
	if err := srv.Shutdown(ctx); err != nil {
		logger.Warn("cut off callers that had not finished")
	}
}

func (o *options) tuneRuntime() {
	// If workers occupy all of Go's threads, a small call waits 10 ms until Go preempts a worker.
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), o.workers+1))
	}
	limit.OwnProcess(cmp.Or(int64(o.maxMemory), limit.DefaultMemory(o.workers)))
}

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
		// A token is printable ASCII. Deleting all other bytes drops CR, a BOM, and the zeros of UTF-16.
		printable := `LC_ALL=C tr -cd '\n -~' <` + shellquote.Join(o.tokenFile)
		line += ` -H "authorization: Bearer $(` + printable + ` | grep -m 1 '[^ ]')"`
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
