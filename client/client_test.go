package client_test

import (
	"context"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/client"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/server"
)

var addr string

// sharedServer runs the tests with one server at addr.
type sharedServer struct{ *testing.M }

func (m sharedServer) Run() int {
	srv, newErr := server.New(server.Config{})
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(newErr, listenErr); err != nil {
		log.Fatalf("starting the server: %v", err)
	}
	addr = listener.Addr().String()
	go srv.Serve(listener)
	defer func() { _ = srv.Shutdown(context.Background()) }()
	return m.M.Run()
}

func TestMain(m *testing.M) { goleak.VerifyTestMain(sharedServer{m}) }

func connect(t *testing.T, addr string, options ...client.Option) *client.Client {
	c := fixture.Must(client.New([]string{addr}, options...))(t)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

// bothClients runs a test with a client of a server, and with a local one.
func bothClients(t *testing.T, test func(*testing.T, *client.Client)) {
	t.Run("remote", func(t *testing.T) { test(t, connect(t, addr)) })
	t.Run("local", func(t *testing.T) { test(t, client.NewLocal()) })
}

func TestSolveAllKeepsEachResultWithItsCase(t *testing.T) { bothClients(t, keepsEachResultWithItsCase) }

func keepsEachResultWithItsCase(t *testing.T, c *client.Client) {
	rng := rand.New(rand.NewPCG(1, 1))
	circles := make([][]int, 60_000)
	for i := range circles {
		// The middle third is refusals alone, which fill whole requests.
		for range (1 + rng.IntN(8)) * (i/20_000%2 ^ 1) {
			circles[i] = append(circles[i], 2*rng.IntN(20)+rng.IntN(30)/29)
		}
	}
	results := fixture.Must(c.SolveAll(t.Context(), circles, client.Extended))(t)
	for i, counts := range circles {
		circle, fault := candy.Admit(nil, counts, candy.Extended)
		if refused, ok := errors.AsType[*client.CaseError](results[i].Err); ok != (fault != nil) || ok && (refused.Child != fault.Child || int(refused.Reason) != int(fault.Reason)) {
			t.Fatalf("%v: got %v, want %v", counts, results[i].Err, fault)
		} else if ok {
			continue
		}
		if s := candy.Play(circle); results[i].Solution != (client.Solution{Gifts: int(s.Gifts), Rounds: int(s.Rounds), FinalCandies: int(s.Final)}) {
			t.Fatalf("%v: got %+v, want %+v", counts, results[i], s)
		}
	}
}

func TestAStreamAnswersWithoutBeingFilled(t *testing.T) { bothClients(t, answersWithoutBeingFilled) }

func answersWithoutBeingFilled(t *testing.T, c *client.Client) {
	stream := c.Stream(t.Context(), client.StreamOptions{})
	defer stream.Close()
	for range 20 {
		fixture.Check(t, stream.Send([]int{2, 4, 2, 4}))
		if fixture.Must(stream.Recv())(t).Gifts != 4 {
			t.Fatal("a wrong answer")
		}
	}
	stream.CloseSend()
	stream.CloseSend()
	if _, err := stream.Recv(); !errors.Is(err, io.EOF) || stream.Send(nil) == nil {
		t.Errorf("after CloseSend: %v", err)
	}
}

func TestAStreamThatIsCutShortNeverEndsInEOF(t *testing.T) { bothClients(t, neverEndsInEOF) }

func neverEndsInEOF(t *testing.T, c *client.Client) {
	stream := c.Stream(t.Context(), client.StreamOptions{})
	sent := make(chan error)
	go func() {
		defer stream.CloseSend()
		for {
			if err := stream.Send([]int{2, 2, 4}); err != nil {
				sent <- err
				return
			}
		}
	}()
	fixture.Must(stream.Recv())(t)
	stream.Close()
	err := <-sent
	for errors.Is(err, context.Canceled) {
		if _, err = stream.Recv(); err == nil {
			err = context.Canceled
		} else if errors.Is(err, context.Canceled) {
			return
		}
	}
	t.Errorf("got %v", err)
}

func TestClosingTheClientEndsItsCalls(t *testing.T) {
	bothClients(t, func(t *testing.T, c *client.Client) {
		if got := fixture.Must(c.Solve(t.Context(), []int{2, 2, 4}, client.Judge))(t); got != (client.Solution{Gifts: 4, Rounds: 2, FinalCandies: 4}) {
			t.Errorf("got %+v", got)
		}
		stream := c.Stream(t.Context(), client.StreamOptions{})
		defer stream.Close()
		fixture.Check(t, c.Close())
		if _, err := stream.Recv(); !errors.Is(err, context.Canceled) || stream.Send([]int{2, 2, 4}) == nil {
			t.Errorf("got %v", err)
		}
		if _, err := c.Solve(t.Context(), []int{2, 2, 4}, client.Judge); err == nil {
			t.Error("a closed client has answered")
		}
	})
}

func BenchmarkLocalSolve(b *testing.B) {
	c := client.NewLocal()
	for name, counts := range map[string][]int{"sample": {2, 2, 4}, "ten": {634, 18, 920, 456, 2, 788, 350, 102, 1000, 574}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fixture.Must(c.Solve(b.Context(), counts, client.Judge))(b)
			}
		})
	}
}

func TestTokens(t *testing.T) {
	srv := fixture.Must(server.New(server.Config{Token: "s3cret"}))(t)
	listener := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	go srv.Serve(listener)
	defer func() { fixture.Check(t, srv.Shutdown(t.Context())) }()
	guarded := listener.Addr().String()
	var dialer net.Dialer
	via := client.WithDialer(func(ctx context.Context, _ string) (net.Conn, error) { return dialer.DialContext(ctx, "tcp", guarded) })
	fixture.Must(connect(t, "elsewhere.invalid:1", via, client.WithToken(" s3cret\n"), client.WithPlaintextToken()).Solve(t.Context(), []int{2, 2, 4}, client.Judge))(t)
	if _, err := connect(t, guarded, client.WithToken("guess")).SolveAll(t.Context(), [][]int{{2, 2, 4}}, client.Judge); status.Code(err) != codes.Unauthenticated {
		t.Errorf("got %v", err)
	}
}

func TestDialOptionsSeeEveryCall(t *testing.T) {
	var methods []string
	c := connect(t, addr,
		client.WithDialOptions(grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
			methods = append(methods, method)
			return next(ctx, method, request, reply, conn, options...)
		})),
		client.WithDialOptions(grpc.WithChainStreamInterceptor(func(_ context.Context, _ *grpc.StreamDesc, _ *grpc.ClientConn, method string, _ grpc.Streamer, _ ...grpc.CallOption) (grpc.ClientStream, error) {
			methods = append(methods, method)
			return nil, status.Error(codes.Internal, "not today")
		})))
	fixture.Must(c.Solve(t.Context(), []int{2, 2, 4}, client.Judge))(t)
	_, err := c.SolveAll(t.Context(), [][]int{{2, 2, 4}}, client.Judge)
	if status.Code(err) != codes.Internal || strings.Join(methods, " ") != "/candy.v1.CandyService/Solve /candy.v1.CandyService/SolveBatch" {
		t.Errorf("got %v after %q", err, methods)
	}
}

// An oldCodec is what users of vtprotobuf register. It replaces gRPC's codec for the whole of this test binary.
type oldCodec struct{ encoding.Codec }

func (oldCodec) Name() string { return "proto" }

func init() { encoding.RegisterCodec(oldCodec{}) }

func TestAHostNameAndASocketWithAnOddPath(t *testing.T) {
	dir := fixture.Must(os.MkdirTemp("", ""))(t) //nolint:usetesting // t.TempDir can be too long for a socket's name.
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "a#1 %41?.sock")
	srv := fixture.Must(server.New(server.Config{}))(t)
	go srv.Serve(fixture.Must(net.Listen("unix", path))(t))
	defer func() { fixture.Check(t, srv.Shutdown(t.Context())) }()
	port := addr[strings.LastIndex(addr, ":"):]
	for _, addr := range []string{"unix:" + path, "unix://" + path, "localhost" + port, port} {
		if _, err := connect(t, addr).Solve(t.Context(), []int{2, 2, 4}, client.Judge); err != nil {
			t.Errorf("%s: %v", addr, err)
		}
	}
}

func TestMisuse(t *testing.T) {
	c := connect(t, addr)
	errorOf := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"no server address":  errorOf(client.New(nil)),
		"is not host:port":   errorOf(client.New([]string{"localhost"})),
		"WithPlaintextToken": errorOf(client.New([]string{addr, "elsewhere.invalid:1"}, client.WithToken("t"))),
		"unknown limits 7":   errorOf(c.Solve(t.Context(), nil, 7)),
		"unknown limits 8":   errorOf(c.SolveAll(t.Context(), [][]int{{2}}, 8)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	connect(t, "elsewhere.invalid:1", client.WithToken("t"), client.WithTLS(nil))
}

func TestCloseSendAfterAFailureIsNotACleanEnd(t *testing.T) {
	c := client.NewLocal()
	for range 100 { // Recv would pick at random between the end and the failure.
		stream := c.Stream(t.Context(), client.StreamOptions{})
		stream.Close()
		refused := stream.Send([]int{2, 2, 4})
		stream.CloseSend()
		if _, err := stream.Recv(); refused == nil || !errors.Is(err, context.Canceled) {
			t.Fatalf("Send gave %v, and Recv %v", refused, err)
		}
	}
}

func TestSendWaitsWhileResultsAreUnreceived(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stream := client.NewLocal().Stream(t.Context(), client.StreamOptions{})
		defer stream.Close()
		var sent atomic.Int64
		bound := int64(runtime.GOMAXPROCS(0)+2) * 16_384
		go func() {
			for sent.Load() < 2*bound && stream.Send([]int{2, 2, 4}) == nil {
				sent.Add(1)
			}
		}()
		synctest.Wait()
		before := sent.Load()
		fixture.Must(stream.Recv())(t)
		synctest.Wait()
		if before >= bound || sent.Load() == before {
			t.Errorf("%d cases were sent, and %d after a result was received", before, sent.Load())
		}
	})
}
