//go:build unix

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
)

// relay returns an address that leads to a target. carry takes the bytes in each direction.
func relay(t testing.TB, target string, carry func(to, from net.Conn)) string {
	listener := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", target); err == nil {
				go carry(far, near)
				go carry(near, far)
			}
		}
	}()
	return listener.Addr().String()
}

// carrySlowly moves 32 KB a second.
func carrySlowly(to, from net.Conn) {
	defer to.Close()
	piece := make([]byte, 3200)
	for n, err := from.Read(piece); err == nil; n, err = from.Read(piece) {
		time.Sleep(time.Duration(n) * time.Second / 32_000)
		_, _ = to.Write(piece[:n])
	}
}

func stockDial(t testing.TB, addr string) *grpc.ClientConn {
	conn := fixture.Must(grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials())))(t)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// slowCallers starts so many callers of each kind, which each take about 8 s. All of them must finish.
func slowCallers(ctx context.Context, t *testing.T, d daemon, each int) (wait func()) {
	upload := "#" + strings.Repeat("-", 250_000) + "\n" + sample
	download := &candyv1.TraceRequest{Limits: candyv1.Limits_LIMITS_EXTENDED, Candies: append(slices.Repeat([]int32{64_000}, 15), slices.Repeat([]int32{60_000}, 60)...)}
	overGRPC, overHTTP := relay(t, d.addr, carrySlowly), relay(t, d.http, carrySlowly)
	judge := func() candyv1.JudgeServiceClient { return candyv1.NewJudgeServiceClient(stockDial(t, overGRPC)) }
	var callers sync.WaitGroup
	for kind, call := range map[string]func() error{
		"a slow upload over gRPC": func() error {
			_, err := judge().SolveText(ctx, &candyv1.SolveTextRequest{Input: upload})
			return err
		},
		"a slow download": func() error {
			_, err := judge().Trace(ctx, download)
			return err
		},
		"a slow upload over HTTP": func() error {
			if code, body, err := post(ctx, http.DefaultClient, "http://"+overHTTP+"/solve", strings.NewReader(upload)); string(body) != "4\n" {
				return fmt.Errorf("%d %s: %w", code, body, err)
			}
			return nil
		},
	} {
		for range each {
			callers.Go(func() {
				if err := call(); err != nil {
					t.Errorf("%s: %v", kind, err)
				}
			})
		}
	}
	return callers.Wait
}

// The tests in package server do this in fake time. Here the system's own buffers are in the way.
func TestASlowCrowdOnRealSockets(t *testing.T) {
	drill(t)
	slowCallers(t.Context(), t, candyd(t), 40)()
}
