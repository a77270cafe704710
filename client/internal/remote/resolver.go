package remote

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/resolver"
)

const (
	// lookupPause is the least time between two look-ups. gRPC's own resolver waits 30 s,
	// which is longer than a caller waits for a server that has moved.
	lookupPause = time.Second
	// lookupInterval is the most time between two, so that new replicas are found.
	lookupInterval = 30 * time.Second
	lookupTimeout  = 10 * time.Second
)

// lookupHost is net.Resolver's LookupHost.
type lookupHost func(ctx context.Context, host string) ([]string, error)

// A nameBuilder makes the resolver of some addresses. That looks each name
// up at the start, now and then, and whenever a connection has failed or ended.
type nameBuilder struct {
	addrs    []string
	lookup   lookupHost    // nil if the dialer takes the names as they are
	replicas *atomic.Int64 // gets the number of addresses that were found
}

func (nameBuilder) Scheme() string { return "name" }

func (b nameBuilder) Build(
	_ resolver.Target, conn resolver.ClientConn, _ resolver.BuildOptions,
) (resolver.Resolver, error) {
	ctx, cancel := context.WithCancel(context.Background())
	r := &nameResolver{nameBuilder: b, conn: conn, cancel: cancel}
	r.found = make([][]resolver.Address, len(b.addrs))
	for range b.addrs {
		r.wanted = append(r.wanted, make(chan struct{}, 1))
	}
	for i := range b.addrs {
		r.running.Go(func() { r.follow(ctx, i) })
	}
	return r, nil
}

// A nameResolver follows each name by itself, so that one that is slow or unknown holds up no other.
type nameResolver struct {
	nameBuilder
	conn    resolver.ClientConn
	wanted  []chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	found [][]resolver.Address // at the latest look-up that worked
}

func (r *nameResolver) ResolveNow(resolver.ResolveNowOptions) {
	for _, wanted := range r.wanted {
		select {
		case wanted <- struct{}{}:
		default:
		}
	}
}

func (r *nameResolver) Close() {
	r.cancel()
	r.running.Wait()
}

func (r *nameResolver) follow(ctx context.Context, i int) {
	for ctx.Err() == nil {
		found, err := r.resolve(ctx, r.addrs[i])
		r.update(i, found, err)
		select {
		case <-time.After(lookupPause):
		case <-ctx.Done():
		}
		if err != nil {
			continue
		}
		select {
		case <-r.wanted[i]:
		case <-time.After(lookupInterval):
		case <-ctx.Done():
		}
	}
}

func (r *nameResolver) resolve(ctx context.Context, addr string) (found []resolver.Address, _ error) {
	if strings.HasPrefix(addr, "unix:") {
		return []resolver.Address{{Addr: addr, ServerName: "localhost"}}, nil
	}
	host, port, _ := net.SplitHostPort(addr)
	host = cmp.Or(host, "localhost")
	var name string // for TLS and for a proxy; by default, gRPC takes that of the first address
	if len(r.addrs) > 1 {
		name = net.JoinHostPort(host, port)
	}
	if r.lookup == nil {
		return []resolver.Address{{Addr: addr, ServerName: name}}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	hosts, err := r.lookup(ctx, host)
	for _, host := range hosts {
		found = append(found, resolver.Address{Addr: net.JoinHostPort(host, port), ServerName: name})
	}
	return found, err
}

func (r *nameResolver) update(i int, found []resolver.Address, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		r.found[i] = found
	}
	all := slices.Concat(r.found...)
	r.replicas.Store(int64(len(all)))
	if len(all) == 0 {
		r.conn.ReportError(err)
		return
	}
	_ = r.conn.UpdateState(resolver.State{Addresses: all}) // The balancer refuses only an empty list.
}
