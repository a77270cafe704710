package server

import (
	"errors"
	"slices"
	"sync/atomic"

	grpcprom "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/candyring/candyring/server/internal/limit"
)

// buckets are Prometheus's usual ones, which start at 5 ms, and finer ones that resolve a Solve.
var buckets = slices.Concat([]float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025}, prometheus.DefBuckets)

// metrics is the collector of the candy_* metrics. It also holds gRPC's.
type metrics struct {
	server          *Server
	calls           *grpcprom.ServerMetrics
	solved, refused atomic.Int64
	refusals        *prometheus.CounterVec
	parts           []prometheus.Collector
}

func newMetrics(s *Server) *metrics {
	m := &metrics{
		server: s,
		calls: grpcprom.NewServerMetrics(
			grpcprom.WithServerHandlingTimeHistogram(grpcprom.WithHistogramBuckets(buckets))),
	}
	m.refusals = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "candy_refusals_total",
		Help: "Calls that were told to come back, and connections that were closed for room.",
	}, []string{"limit"})
	for _, name := range []limit.Cap{limit.Memory, limit.Connections, limit.Streams, limit.Judge} {
		m.refusals.WithLabelValues(string(name))
	}
	l := s.limits
	workers := s.service.Workers
	queueDepth := func() int { return l.Solving.Waiting() + workers.Waiting() + s.service.Express.Waiting() }
	waiting := func() int { return l.Streams.Waiting() + l.Solving.Waiting() + l.Judging.Waiting() }
	m.parts = []prometheus.Collector{
		m.refusals,
		counter("candy_cases_solved_total", "Cases solved.", &m.solved),
		counter("candy_cases_refused_total", "Cases that their limits refused.", &m.refused),
		gauge("candy_queue_depth", "Requests that wait for a worker.", queueDepth),
		gauge("candy_waiting_calls", "Calls that wait for their turn.", waiting),
		gauge("candy_busy_workers", "Workers that are solving a large request.", workers.Busy),
		gauge("candy_connections", "Connections that are open.", l.Connections),
		gauge("candy_open_streams", "Streaming calls that are open.", l.Streams.Held),
		gauge("candy_bytes_in_flight", "Bytes that are held against max-memory.", l.InUse),
	}
	return m
}

func counter(name, help string, value *atomic.Int64) prometheus.Collector {
	options := prometheus.CounterOpts{Name: name, Help: help}
	return prometheus.NewCounterFunc(options, func() float64 { return float64(value.Load()) })
}

func gauge[N int | int64](name, help string, read func() N) prometheus.Collector {
	options := prometheus.GaugeOpts{Name: name, Help: help}
	return prometheus.NewGaugeFunc(options, func() float64 { return float64(read()) })
}

func (m *metrics) Describe(descriptions chan<- *prometheus.Desc) {
	for _, part := range m.parts {
		part.Describe(descriptions)
	}
}

func (m *metrics) Collect(values chan<- prometheus.Metric) {
	for _, part := range m.parts {
		part.Collect(values)
	}
}

// register registers all the metrics, or none. They stay after Shutdown, for a last
// scrape, until another server takes their place.
func (m *metrics) register(registry prometheus.Registerer) error {
	err := registry.Register(m)
	if earlier, ok := existing[*metrics](err); ok && earlier.server.stopped.Err() != nil {
		registry.Unregister(earlier)
		err = registry.Register(m)
	}
	if err != nil {
		return err
	}
	err = m.registerCalls(registry)
	if err != nil {
		registry.Unregister(m)
	}
	return err
}

// registerCalls registers gRPC's metrics. If the registry has them from the same library,
// with or without the histogram, the server counts into those. If it has them from
// elsewhere, the server's own get a prefix.
func (m *metrics) registerCalls(registry prometheus.Registerer) (err error) {
	choices := []struct {
		registry prometheus.Registerer
		calls    *grpcprom.ServerMetrics
	}{
		{registry, m.calls},
		{registry, grpcprom.NewServerMetrics()},
		{prometheus.WrapRegistererWithPrefix("candy_", registry), m.calls},
	}
	for _, choice := range choices {
		m.calls = choice.calls
		err = choice.registry.Register(choice.calls)
		if shared, ok := existing[*grpcprom.ServerMetrics](err); ok {
			m.calls = shared
			return nil
		}
		if err == nil {
			break
		}
	}
	return err
}

// existing returns the collector that was in the way of a registration, if it is a C.
func existing[C prometheus.Collector](err error) (collector C, ok bool) {
	conflict, _ := errors.AsType[prometheus.AlreadyRegisteredError](err)
	collector, ok = conflict.ExistingCollector.(C)
	return collector, ok
}
