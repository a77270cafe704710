package remote

import (
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A replica answers each case with its first count, and can end a stream in place of an answer.
type replica struct {
	candyv1.UnimplementedCandyServiceServer
	fail              func(request int64) (end bool, err error)
	requests, answers atomic.Int64
}

func (r *replica) SolveBatch(stream grpc.BidiStreamingServer[candyv1.SolveBatchRequest, candyv1.SolveBatchResponse]) error {
	for {
		request, err := stream.Recv()
		if err != nil {
			return nil //nolint:nilerr // The caller has closed or gone.
		}
		if n := r.requests.Add(1); r.fail != nil {
			if end, err := r.fail(n); end {
				return err
			}
		}
		r.answers.Add(1)
		solution := &candyv1.Result_Solution{Solution: &candyv1.Solution{Gifts: &request.Cases[0].Candies[0]}}
		_ = stream.Send(&candyv1.SolveBatchResponse{Results: []*candyv1.Result{{Outcome: solution}}})
	}
}

// exchange sends so many requests of one case, and returns how many came back right.
func exchange(t *testing.T, requests int, replicas ...*replica) (answered int, err error) {
	var cfg Config
	for _, r := range replicas {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server := grpc.NewServer()
		candyv1.RegisterCandyServiceServer(server, r)
		go server.Serve(listener)
		defer server.Stop()
		cfg.Addrs = append(cfg.Addrs, listener.Addr().String())
	}
	conn, err := Dial(cfg)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	conn.patience.later = 500 * time.Millisecond
	stream := NewStream[int](t.Context(), conn, Options{Limits: candy.Extended})
	defer stream.Close()
	go func() {
		defer stream.CloseSend()
		for i := range requests {
			var batch candy.Batch
			if batch.Add([]uint16{uint16(2 * i)}); stream.Send(&batch, i) != nil {
				return
			}
		}
	}()
	for ; ; answered++ {
		note, solutions, err := stream.Recv()
		if err != nil {
			return answered, err
		}
		if note != answered || int(solutions[0].Gifts) != 2*answered {
			t.Fatalf("answer %d is %v, with the note %d", answered, solutions, note)
		}
	}
}

func TestOnlyTheUnansweredIsResent(t *testing.T) {
	for _, ending := range []error{status.Error(codes.Unavailable, "stopping"), nil} {
		flaky := &replica{fail: func(n int64) (bool, error) { return n%13 == 0, ending }}
		if n, err := exchange(t, 200, flaky); n != 200 || !errors.Is(err, io.EOF) || flaky.answers.Load() != 200 {
			t.Errorf("%d answered, %d solved: %v", n, flaky.answers.Load(), err)
		}
	}
}

func TestEveryReplicaGetsWork(t *testing.T) {
	replicas := []*replica{{}, {}, {}}
	if n, err := exchange(t, 3000, replicas...); n != 3000 {
		t.Fatal(err)
	}
	for i, r := range replicas {
		if r.answers.Load() == 0 {
			t.Errorf("replica %d got none", i)
		}
	}
}

func TestGivingUpKeepsTheAnswersSoFar(t *testing.T) {
	for code, retried := range map[codes.Code]bool{codes.Unavailable: true, codes.InvalidArgument: false, codes.Unauthenticated: false, codes.Internal: false} {
		r := &replica{fail: func(n int64) (bool, error) { return n > 3, status.Error(code, "no") }}
		if n, err := exchange(t, 5, r); n != 3 || status.Code(err) != code || (r.requests.Load() > 4) != retried {
			t.Errorf("%v: %d answered after %d requests: %v", code, n, r.requests.Load(), err)
		}
	}
}

func TestASilentServerIsLeft(t *testing.T) {
	silent := &replica{fail: func(n int64) (bool, error) {
		if n == 3 {
			<-t.Context().Done()
		}
		return false, nil
	}}
	if n, err := exchange(t, 5, silent); n != 5 {
		t.Errorf("%d answered: %v", n, err)
	}
}
