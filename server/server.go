// Package server is the services of candy.v1 over gRPC and HTTP, ready to embed: the worker
// pool, health, reflection, logging, metrics, authentication and the limits that keep
// its memory bounded. The candyd command is this package with flags.
//
// Make a [Server] with [New], give it listeners with Serve and ServeHTTPListener, and end it with Shutdown.
//
// Inside, a call is admitted in call.go if it comes by gRPC, and in httpcall.go if by HTTP. It asks
// package limit for its turn: over HTTP, in connect.go or post.go. Package service then answers it,
// or batch.go if it is a batch.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/rs/cors"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"

	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/socket"
	"github.com/candyring/candyring/server/internal/limit"
)

// Config configures a Server. The zero value gives a server with no log, no token and no TLS.
type Config struct {
	// Workers is how many large pieces of work are solved at once. The default is GOMAXPROCS.
	// Small calls are quickest when GOMAXPROCS is at least one more.
	Workers int
	// MaxStreams is how many calls of SolveBatch, SolveFile and CheckBatch may be open.
	// More get UNAVAILABLE. The default is 10,000.
	MaxStreams int
	// MaxConnections is how many connections may be open. Past that, the idlest are closed.
	// The default is 10,000, and the most is three quarters of the process's limit on open files.
	MaxConnections int
	// MaxConnectionAge, if set, is when a caller is asked to reconnect, so that it finds new
	// replicas. Its calls may finish.
	MaxConnectionAge time.Duration
	// MaxMemory is how many bytes the process may use. Near that, large calls get UNAVAILABLE.
	// The default is 1 GiB, and 64 MiB more for each worker past 4. The least is 128 MiB.
	// The memory may be the program's own, so 64 large calls and any small ones are always served.
	// Set GOMEMLIMIT a tenth lower, or garbage will come on top.
	MaxMemory int64
	// Token, if set, is the bearer token that every call must carry, except for health checks.
	// It is trimmed of white space. [Server.SetTokens] replaces it.
	Token string
	// TLS, if set, secures every connection.
	TLS *tls.Config
	// Logger, if set, gets a line for each call, and the stack of any panic.
	Logger *slog.Logger
	// Metrics, if set, gets the grpc_server_* and candy_* collectors. It can serve one server at a time.
	Metrics prometheus.Registerer
	// DrainDelay is how long Shutdown goes on serving after health has turned NOT_SERVING.
	// It gives load balancers time to notice.
	DrainDelay time.Duration
	// HTTPAllowOrigin, if set, lets pages in a browser call the server over HTTP. It is
	// their origins, such as https://oj.example, with commas between them, or * for any.
	HTTPAllowOrigin string
}

// A Server answers calls on any number of listeners.
type Server struct {
	limits  *limit.Limits
	service *service.Service

	grpc       *grpc.Server
	httpTLS    *tls.Config // nil for plain HTTP
	cors       *cors.Cors  // nil if no other origin may call
	health     *health.Server
	log        callLog
	tokens     atomic.Pointer[tokenSet] // nil if none is needed
	metrics    *metrics
	drainDelay time.Duration
	maxAge     time.Duration // of a connection, or 0

	uploads atomic.Int64 // to POST /solve, that are open
	spooled atomic.Int64 // bytes of their answers

	// The stages of Shutdown.
	stopping, cutOff, stopped *stage

	starting sync.Mutex     // orders the start of a Serve before or after stopping
	running  sync.WaitGroup // every goroutine of the server
}

// A stage is a context that ends when the server reaches some point.
type stage struct {
	context.Context //nolint:containedctx // It belongs to no call.
	reach           context.CancelFunc
}

func newStage() *stage {
	ctx, cancel := context.WithCancel(context.Background())
	return &stage{ctx, cancel}
}

// New returns a server that is ready to Serve.
func New(cfg Config) (*Server, error) { return NewWithOptions(cfg) }

// NewWithOptions is New with further options for gRPC, such as interceptors or a stats handler.
// An option overrides the server's own setting, which can lift its bound on memory. With any option,
// the server leaves gRPC's one tap handle free, and so a burst of new calls can overshoot MaxMemory.
//
// Chained interceptors run after the check of the token. A stream interceptor sees the
// messages of the server's own services undecoded. A gzipped request is unpacked
// by the server, up to 4 MiB; grpc.RPCDecompressor(nil) leaves that to gRPC.
func NewWithOptions(cfg Config, options ...grpc.ServerOption) (*Server, error) {
	counts := min(cfg.Workers, cfg.MaxStreams, cfg.MaxConnections)
	if counts < 0 || cfg.MaxMemory < 0 || min(cfg.DrainDelay, cfg.MaxConnectionAge) < 0 {
		return nil, errors.New("server: no number in Config may be negative")
	}
	origins, err := socket.Origins(cfg.HTTPAllowOrigin)
	if err != nil {
		return nil, fmt.Errorf("server: HTTPAllowOrigin: %w", err)
	}
	workers := cmp.Or(cfg.Workers, runtime.GOMAXPROCS(0))
	s := &Server{
		httpTLS:    offerHTTP(cfg.TLS),
		cors:       newCORS(origins),
		health:     health.NewServer(),
		log:        callLog{logger: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))},
		drainDelay: cfg.DrainDelay,
		maxAge:     cfg.MaxConnectionAge,
		stopping:   newStage(),
		cutOff:     newStage(),
		stopped:    newStage(),
	}
	s.log.refusals.Interval = time.Second
	s.log.handshakes.Interval = time.Second
	s.limits = limit.New(limit.Config{
		Workers:        workers,
		MaxStreams:     cfg.MaxStreams,
		MaxConnections: cfg.MaxConnections,
		MaxMemory:      cfg.MaxMemory,
		OnRefusal:      s.reportRefusal,
	})
	s.service = service.New(workers)
	s.service.StatusOf = statusOf
	s.service.OnCases = s.countCases
	s.service.Workers.Recover = s.recoverTo
	s.service.Express.Recover = s.recoverTo
	if cfg.Token != "" {
		if err := s.SetTokens(cfg.Token); err != nil {
			return nil, err
		}
	}
	s.metrics = newMetrics(s)
	if cfg.Metrics != nil {
		if err := s.metrics.register(cfg.Metrics); err != nil {
			return nil, fmt.Errorf("server: registering metrics: %w", err)
		}
	}
	s.grpc = s.newGRPC(cfg.TLS, options)
	s.registerOwnServices()
	return s, nil
}

// Shutdown stops the server: health turns NOT_SERVING, the requests that it has
// accepted are answered, and open streams end with UNAVAILABLE. A file that is
// arriving, by SolveFile or POST /solve, may go on to its end. If ctx ends
// first, it cuts off the remaining callers and returns ctx's error. Either way
// nothing of the server is left running.
func (s *Server) Shutdown(ctx context.Context) error {
	cancelCutOff := context.AfterFunc(ctx, s.cutOff.reach)
	s.health.Shutdown()
	select {
	case <-time.After(s.drainDelay):
	case <-s.stopping.Done():
	case <-ctx.Done():
	}
	s.starting.Lock()
	s.stopping.reach()
	s.starting.Unlock()
	s.grpc.GracefulStop()
	s.running.Wait()
	s.limits.Close()
	s.log.writing.Wait()
	s.stopped.reach()
	inTime := cancelCutOff()
	if !inTime {
		return ctx.Err()
	}
	return nil
}

// begin counts a goroutine that the server did not start itself, which must call s.running.Done.
// If the server is stopping, it counts nothing and returns false.
func (s *Server) begin() bool {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.stopping.Err() != nil {
		return false
	}
	s.running.Add(1)
	return true
}
