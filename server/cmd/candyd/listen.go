package main

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/socket"
)

// listeners holds nil for each address that was not given.
type listeners struct{ grpc, http, metrics net.Listener }

// openListeners returns what it has opened, also with an error.
func (o *options) openListeners() (l listeners, err error) {
	l.grpc, err = listen(o.listen)
	if err == nil && o.httpListen != "" {
		l.http, err = listen(o.httpListen)
	}
	if err == nil && o.metricsListen != "" {
		l.metrics, err = listen(o.metricsListen)
	}
	return l, err
}

func (l listeners) close() {
	for _, listener := range []net.Listener{l.grpc, l.http, l.metrics} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}

func listen(addr string) (net.Listener, error) {
	network, rest, err := socket.SplitAddress(addr)
	if err != nil {
		return nil, err
	}
	if network == "unix" && abandoned(rest) {
		_ = os.Remove(rest)
	}
	// Go's own keep-alive would end a connection after 150 s without an answer. The server allows 10 minutes.
	keepAlive := net.KeepAliveConfig{Enable: true, Idle: time.Minute, Interval: time.Minute, Count: 9}
	listenConfig := net.ListenConfig{KeepAliveConfig: keepAlive}
	return listenConfig.Listen(context.Background(), network, rest)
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

// maxProbes bounds the connections to the probes, and so their memory.
const maxProbes = 256

// probeServer serves metrics, and a health probe that fails once ctx has ended.
func probeServer(ctx context.Context) *http.Server {
	promauto.NewGauge(prometheus.GaugeOpts{
		Name:        "candy_build_info",
		Help:        "Always 1. Its label is the server's version.",
		ConstLabels: prometheus.Labels{"version": config.Version()},
	}).Set(1)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.Handler())
	// The server's own /healthz is a call under its limits. This one must not wait, even when memory is short.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if ctx.Err() != nil {
			http.Error(w, "NOT_SERVING", http.StatusServiceUnavailable)
			return
		}
		_, _ = w.Write([]byte("SERVING\n"))
	})
	return &http.Server{
		Handler:        mux,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   10 * time.Second,
		MaxHeaderBytes: 16 << 10,
	}
}
