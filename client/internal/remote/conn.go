// Package remote calls the servers, for both the SDK and the command line.
//
// [Dial] connects to the replicas. A [Solver] then stands in for the local workers: it sends
// each batch as a request of SolveBatch, and resends what a broken stream left unanswered.
// Callers must give it only circles that their limits admit.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/socket"
	"github.com/candyring/candyring/internal/wire"
)

// Config says where the service is and how to reach it.
type Config struct {
	Addrs          []string // host:port or unix:PATH
	TLS            *tls.Config
	Token          string
	PlaintextToken bool // send the token without TLS, even beyond loopback
	Dialer         func(ctx context.Context, addr string) (net.Conn, error)
	DialOptions    []grpc.DialOption // applied after our own

	lookup lookupHost // for tests
}

// ErrPlaintextToken is wrapped in Dial's error if the token would leave this machine without TLS.
var ErrPlaintextToken = errors.New("the token would travel in clear")

// A Conn holds the connections to all the replicas. It is safe for concurrent use.
type Conn struct {
	// OnFull is called each time that a server says it is full. It may be replaced before the first call.
	OnFull func()

	grpc     *grpc.ClientConn
	replicas int
	watchdog *watchdog

	reached    atomic.Bool // some server has taken a call
	lastHeard  atomic.Pointer[time.Time]
	closed     context.Context //nolint:containedctx // It belongs to no call.
	markClosed context.CancelFunc
}

// Dial checks cfg and returns at once. It connects when it is first used.
func Dial(cfg Config) (*Conn, error) {
	replicas, err := cfg.replicas()
	if err != nil {
		return nil, err
	}
	names, target := cfg.resolver(replicas)
	c := &Conn{OnFull: func() {}, replicas: len(replicas), watchdog: newWatchdog(cfg.Dialer)}
	options := append(cfg.dialOptions(), grpc.WithResolvers(names), grpc.WithContextDialer(c.watchdog.dial))
	if c.grpc, err = grpc.NewClient(target, append(options, cfg.DialOptions...)...); err != nil {
		return nil, err
	}
	c.closed, c.markClosed = context.WithCancel(context.Background())
	return c, nil
}

// resolver returns what finds the replicas, and gRPC's name for them. A single
// host name stands for all its addresses in DNS. Otherwise each address is one replica.
func (cfg Config) resolver(replicas []resolver.Address) (_ resolver.Builder, target string) {
	if len(replicas) > 1 || cfg.Dialer != nil || replicas[0].ServerName == "" {
		list := manual.NewBuilderWithScheme("list")
		list.InitialState(resolver.State{Addresses: replicas})
		return list, "list:///localhost"
	}
	host, port, _ := net.SplitHostPort(cfg.Addrs[0])
	name := nameBuilder{host: cmp.Or(host, "localhost"), port: port, lookup: cfg.lookup}
	if name.lookup == nil {
		name.lookup = net.DefaultResolver.LookupHost
	}
	return name, "name:///" + url.PathEscape(cfg.Addrs[0])
}

// dial opens a connection. gRPC's own dialer would read a socket's path as a URL.
func dial(ctx context.Context, addr string) (net.Conn, error) {
	network, rest, err := socket.SplitAddress(addr)
	if err != nil {
		return nil, err
	}
	var dialer net.Dialer
	return dialer.DialContext(ctx, network, rest)
}

func (cfg Config) dialOptions() []grpc.DialOption {
	transport := insecure.NewCredentials()
	if cfg.TLS != nil {
		transport = credentials.NewTLS(cfg.TLS)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec)),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig":[{"round_robin":{}}]}`),
		grpc.WithStatsHandler(progressHandler{}),
		grpc.WithDisableRetry(),
		grpc.WithNoProxy(), // Through HTTPS_PROXY all replicas would look like one.
		grpc.WithWriteBufferSize(256 << 10),
		grpc.WithStaticStreamWindowSize(1 << 20),
		grpc.WithStaticConnWindowSize(wire.MaxMessage),
		// Pings make a live server move bytes, which the watchdog looks for. Their
		// own time-out is only a last resort, since on a slow link they wait behind data.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Minute}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff: backoff.Config{
				BaseDelay:  100 * time.Millisecond,
				Multiplier: 1.6,
				Jitter:     0.2,
				MaxDelay:   2 * time.Second,
			},
			MinConnectTimeout: 5 * time.Second,
		}),
	}
	if cfg.Token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(cfg.Token)))
	}
	return options
}

func (cfg Config) replicas() ([]resolver.Address, error) {
	if len(cfg.Addrs) == 0 {
		return nil, errors.New("no server address")
	}
	replicas := make([]resolver.Address, len(cfg.Addrs))
	for i, addr := range cfg.Addrs {
		network, _, err := socket.SplitAddress(addr)
		if err != nil {
			return nil, err
		}
		replicas[i].Addr = addr
		if network == "tcp" {
			replicas[i].ServerName = addr
		}
		if cfg.Token != "" && cfg.TLS == nil && !cfg.PlaintextToken && !socket.IsLocalAddress(addr) {
			return nil, fmt.Errorf("%w to %q", ErrPlaintextToken, addr)
		}
	}
	return replicas, nil
}

// Closed returns a context that ends with Close.
func (c *Conn) Closed() context.Context { return c.closed }

// Close ends all calls and connections.
func (c *Conn) Close() error {
	c.markClosed()
	return c.grpc.Close()
}

// Solve answers one circle.
func (c *Conn) Solve(ctx context.Context, circle []uint16, limits candy.Limits) (candy.Solution, error) {
	request := &candyv1.SolveRequest{Candies: make([]int32, len(circle)), Limits: wire.LimitsEnum(limits)}
	for i, count := range circle {
		request.Candies[i] = int32(count)
	}
	var response *candyv1.SolveResponse
	err := c.retry(ctx, func(ctx context.Context) (err error) {
		response, err = candyv1.NewCandyServiceClient(c.grpc).Solve(ctx, request)
		return err
	})
	if err != nil {
		return candy.Solution{}, err
	}
	c.heard()
	s := response.GetSolution()
	if s == nil || s.Gifts == nil || s.Rounds == nil || s.FinalCandies == nil {
		return candy.Solution{}, badResponse(errors.New("it has no whole solution"))
	}
	return candy.Solution{Gifts: s.GetGifts(), Rounds: s.GetRounds(), Final: s.GetFinalCandies()}, nil
}

func badResponse(cause error) error {
	return status.Error(codes.Internal, "a bad response from the server: "+cause.Error())
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false because Dial has decided where the token may go.
func (bearer) RequireTransportSecurity() bool { return false }
