// Package client is the Go SDK for candyd. With [NewLocal], it needs no server.
//
// [Client.SolveFile] and [Client.CheckFile] take a judge's files of any size, and [Client.JudgeService] makes
// the judge's other calls. [Client.Solve], [Client.SolveAll] and [Client.Stream] take cases as numbers.
//
// A [Client] spreads its work over all the servers that it is given. If a server fails,
// the client resends what that server left unanswered. While a server says that it is full,
// or while bytes move on its connection, the client waits for as long as its context lasts. Otherwise it
// gives up when it has tried four times and had no answer for 20 seconds, or for 3 seconds if it has never
// reached a server. When a context ends, the error is the context's error. Any other
// error from a server or the network has a gRPC status, which status.Code can read.
package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"runtime"
	"strings"
	"sync"

	"google.golang.org/grpc"

	"github.com/candyring/candyring/client/internal/remote"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/service"
)

// A Client calls one or more servers, or solves in this process. It is safe for concurrent use.
type Client struct {
	// Exactly one of these is set.
	servers *remote.Conn
	local   *service.Service

	closed     context.Context //nolint:containedctx // It belongs to no call.
	markClosed context.CancelFunc
}

// NewLocal returns a client that solves in this process, on all its cores.
// It needs no server, and opens no socket.
func NewLocal() *Client {
	c := &Client{local: service.New(runtime.GOMAXPROCS(0))}
	c.closed, c.markClosed = context.WithCancel(context.Background())
	return c
}

// An Option configures a Client.
type Option func(*options)

type options struct{ remote.Config }

// WithTLS secures the connections. A nil config trusts the system's roots.
func WithTLS(config *tls.Config) Option {
	if config == nil {
		config = &tls.Config{}
	}
	return func(o *options) { o.TLS = config }
}

// WithToken sends a bearer token, trimmed of white space, with every call.
// Beyond loopback it needs WithTLS or WithPlaintextToken.
func WithToken(token string) Option {
	return func(o *options) { o.Token = strings.TrimSpace(token) }
}

// WithPlaintextToken lets the token travel without TLS, for networks that are secured some other way.
func WithPlaintextToken() Option {
	return func(o *options) { o.PlaintextToken = true }
}

// WithDialer sets the function that opens each connection, for example to a server
// in this process. The function gets each address as host:port or unix:PATH, and no name is looked up.
func WithDialer(dial func(ctx context.Context, addr string) (net.Conn, error)) Option {
	return func(o *options) { o.Dialer = dial }
}

// WithDialOptions adds options of gRPC, such as interceptors or a stats handler. An option overrides
// the client's own setting. A stream interceptor sees messages that are already encoded.
func WithDialOptions(dialOptions ...grpc.DialOption) Option {
	return func(o *options) { o.DialOptions = append(o.DialOptions, dialOptions...) }
}

// New returns a client of the servers at addrs. Each is host:port, unix:PATH, http://host:port,
// dns:///host:port, or https://host:port, which turns TLS on. A host name stands for all its
// addresses in DNS. The client connects on first use.
func New(addrs []string, opts ...Option) (*Client, error) {
	o := options{remote.Config{Addrs: addrs}}
	for _, apply := range opts {
		apply(&o)
	}
	conn, err := remote.Dial(o.Config)
	if errors.Is(err, remote.ErrPlaintextToken) {
		return nil, fmt.Errorf("client: %w; add WithTLS or WithPlaintextToken", err)
	}
	if err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}
	c := &Client{servers: conn}
	c.closed, c.markClosed = context.WithCancel(context.Background())
	return c, nil
}

// Close ends the client's calls and connections.
func (c *Client) Close() error {
	c.markClosed()
	if c.servers == nil {
		return nil
	}
	return c.servers.Close()
}

// untilClosed returns a context that also ends with Close. The caller must cancel it.
func (c *Client) untilClosed(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if c.closed.Err() != nil {
		cancel(nil)
	}
	unhook := context.AfterFunc(c.closed, func() { cancel(nil) })
	context.AfterFunc(ctx, func() { unhook() })
	return ctx, cancel
}

func (c *Client) solver(limits candy.Limits) engine.Solver {
	if c.servers == nil {
		return c.local.Workers
	}
	return c.servers.Solver(limits)
}

// Solve answers one case. If the limits refuse it, the error is a *CaseError.
func (c *Client) Solve(ctx context.Context, counts []int, limits Limits) (Solution, error) {
	rules, err := limits.rules()
	if err != nil {
		return Solution{}, err
	}
	circle, fault := candy.Admit(nil, counts, rules)
	if fault != nil {
		return Solution{}, caseError(fault)
	}
	var s candy.Solution
	switch {
	case c.servers != nil:
		s, err = c.servers.Solve(ctx, circle, rules)
	case c.closed.Err() != nil:
		err = context.Canceled
	default:
		s, err = c.local.Express.SolveOne(ctx, circle) // A single case never waits behind a stream.
	}
	return solution(s), err
}

// SolveAll answers any number of cases, with a Result for each in their order.
// A refused case fails alone, in its Result. With an error, it returns the
// results that came before it.
func (c *Client) SolveAll(ctx context.Context, circles [][]int, limits Limits) ([]Result, error) {
	var sending sync.WaitGroup
	defer sending.Wait()
	stream := c.Stream(ctx, StreamOptions{Limits: limits})
	defer stream.Close()
	sending.Go(func() {
		defer stream.CloseSend()
		for _, counts := range circles {
			if err := stream.Send(counts); err != nil {
				return // Recv returns the same error.
			}
		}
	})
	results := make([]Result, 0, len(circles))
	for range circles {
		result, err := stream.Recv()
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}
