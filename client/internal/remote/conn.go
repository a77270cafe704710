// Package remote calls the servers, for both the SDK and the command line.
//
// [Dial] connects to the replicas. [Conn.Solver] then stands in for the local workers: it sends each
// batch as packed cases. Callers must give it only circles that their limits admit.
// Every call goes through retry.go, which sends it again if its replica fails.
package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/balancer/leastrequest"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/socket"
	"github.com/candyring/candyring/internal/wire"
)

// Config says where the service is and how to reach it.
type Config struct {
	Addrs          []string // as socket.ServerAddress takes them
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
	replicas atomic.Int64 // addresses that the names have
	finding  sync.Once

	reached   atomic.Bool // some server has taken a call
	lastHeard atomic.Pointer[time.Time]
	isClosed  atomic.Bool
}

// Dial checks cfg and returns at once. It connects when it is first used.
func Dial(cfg Config) (*Conn, error) {
	if err := cfg.readAddresses(); err != nil {
		return nil, err
	}
	c := &Conn{OnFull: func() {}}
	names := nameBuilder{addrs: cfg.Addrs, lookup: cfg.lookup, replicas: &c.replicas}
	if names.lookup == nil && cfg.Dialer == nil {
		names.lookup = net.DefaultResolver.LookupHost
	}
	options := append(cfg.dialOptions(), grpc.WithResolvers(names))
	target := names.Scheme() + ":///" + url.PathEscape(cfg.Addrs[0])
	var err error
	c.grpc, err = grpc.NewClient(target, append(options, cfg.DialOptions...)...)
	return c, err
}

// readAddresses spells each address as host:port or unix:PATH, and turns TLS on if one asks for it.
func (cfg *Config) readAddresses() error {
	if len(cfg.Addrs) == 0 {
		return errors.New("no server address")
	}
	cfg.Addrs = slices.Clone(cfg.Addrs)
	schemes := map[string]bool{}
	for i, given := range cfg.Addrs {
		addr, scheme, err := socket.ServerAddress(given)
		if err != nil {
			return err
		}
		cfg.Addrs[i] = addr
		schemes[scheme] = true
	}
	if schemes["http"] && schemes["https"] {
		return errors.New("some addresses have http:// and some https://; all the servers must have TLS, or none")
	}
	if schemes["https"] && cfg.TLS == nil {
		cfg.TLS = &tls.Config{}
	}
	for _, addr := range cfg.Addrs {
		if cfg.Token != "" && cfg.TLS == nil && !cfg.PlaintextToken && !socket.IsLocalAddress(addr) {
			return fmt.Errorf("%w to %q", ErrPlaintextToken, addr)
		}
	}
	return nil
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

// leastRequests gives each call to the least busy of ten replicas that are drawn at random.
const leastRequests = `{"loadBalancingConfig":[{"` + leastrequest.Name + `":{"choiceCount":10}}]}`

func (cfg Config) dialOptions() []grpc.DialOption {
	transport := insecure.NewCredentials()
	if cfg.TLS != nil {
		transport = credentials.NewTLS(cfg.TLS)
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec)),
		grpc.WithDefaultServiceConfig(leastRequests),
		grpc.WithContextDialer(newWatchdog(cfg.Dialer).dial),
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
	if cfg.TLS != nil && cfg.TLS.ServerName != "" {
		// Only this overrules the name that the resolver gives each address.
		options = append(options, grpc.WithAuthority(cfg.TLS.ServerName))
	}
	if cfg.Token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer(cfg.Token)))
	}
	return options
}

// Close ends all calls and connections.
func (c *Conn) Close() error {
	c.isClosed.Store(true)
	return c.grpc.Close()
}

// Invoke makes a unary call, on any replica that answers it.
func (c *Conn) Invoke(
	ctx context.Context, method string, request, response any, options ...grpc.CallOption,
) error {
	return c.retry(ctx, func(ctx context.Context) error {
		return c.grpc.Invoke(ctx, method, request, response, options...)
	})
}

// Solve answers one circle.
func (c *Conn) Solve(ctx context.Context, circle []uint16, limits candy.Limits) (candy.Solution, error) {
	request := &candyv1.SolveRequest{Candies: make([]int32, len(circle)), Limits: wire.LimitsEnum(limits)}
	for i, count := range circle {
		request.Candies[i] = int32(count)
	}
	response := new(candyv1.SolveResponse)
	if err := c.Invoke(ctx, candyv1.CandyService_Solve_FullMethodName, request, response); err != nil {
		return candy.Solution{}, err
	}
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
