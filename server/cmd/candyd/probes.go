package main

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/server"
)

// maxProbes bounds the connections to the probes, and so their memory.
const maxProbes = 256

// probeServer serves metrics, and the server's health probe.
func probeServer(srv *server.Server) *http.Server {
	promauto.NewGauge(prometheus.GaugeOpts{
		Name:        "candy_build_info",
		Help:        "Always 1. Its label is the server's version.",
		ConstLabels: prometheus.Labels{"version": config.Version()},
	}).Set(1)
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.Handler())
	mux.Handle("GET /healthz", srv.HTTPHandler())
	return &http.Server{
		Handler:        mux,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   10 * time.Second,
		MaxHeaderBytes: 16 << 10,
	}
}
