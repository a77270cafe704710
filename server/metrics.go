package server

import "github.com/prometheus/client_golang/prometheus"

func (s *Server) collectors() []prometheus.Collector {
	counter := func(name, help string, read func() int64) prometheus.Collector {
		return prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge := func(name, help string, read func() int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	return []prometheus.Collector{
		counter("candy_cases_solved_total", "Cases solved.", s.solved.Load),
		counter("candy_cases_refused_total", "Cases that their limits refused.", s.refused.Load),
		gauge("candy_queue_depth", "Requests that wait for a worker.", func() int64 { return int64(s.workers.Waiting() + s.express.Waiting()) }),
		gauge("candy_busy_workers", "Workers that are solving a large request.", func() int64 { return int64(s.workers.Busy()) }),
		gauge("candy_open_streams", "SolveBatch calls that are open.", s.streams.used.Load),
		gauge("candy_bytes_in_flight", "Bytes reserved for batch requests and their unread responses.", s.held.Load),
	}
}
