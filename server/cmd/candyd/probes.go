package main

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/candyring/candyring/internal/config"
)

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
