package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

func TestSolveRefusesWithDetails(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		r.solvesSample(t.Context(), grpc.UseCompressor("gzip"))
		_, err := r.Solve(t.Context(), &candyv1.SolveRequest{Candies: []int32{2, 3, 4}})
		wantCode(t, err, codes.InvalidArgument)
		details := status.Convert(err).Details()
		if info := details[1].(*errdetails.ErrorInfo); details[0].(*errdetails.BadRequest).FieldViolations[0].Field != "candies[1]" ||
			info.Reason != "REASON_ODD_COUNT" || info.Metadata["child"] != "2" {
			t.Errorf("got %v", details)
		}
		_, err = r.Solve(t.Context(), &candyv1.SolveRequest{Candies: make([]int32, 20_000)})
		if s := status.Convert(err); s.Message() != "N is 20000, outside 3 to 99" || len(s.Details()) != 2 {
			t.Errorf("got %v", err)
		}
		wantCode(t, r.conn.Invoke(t.Context(), solveMethod, raw([]byte("\x0a\x05")), new(wire.Message)), codes.InvalidArgument)
	})
}

func TestResponsesKeepOrder(t *testing.T) {
	with(t, Config{Workers: 3}, func(t *testing.T, r *rig) {
		stream := fixture.Must(r.SolveBatch(t.Context(), grpc.UseCompressor("gzip")))(t)
		rng := rand.New(rand.NewPCG(1, 1))
		wanted := make(chan []candy.Solution, 100)
		go func() {
			defer close(wanted)
			for _, cases := range slices.Repeat([]int{wire.MaxCases, 0, 1, 1500, 33, 1, 1, 1, 1, 1}, 2) {
				request, solutions := randomRequest(rng, cases)
				wanted <- solutions
				_ = stream.Send(request)
			}
			_ = stream.CloseSend()
		}()
		for want := range wanted {
			if !slices.EqualFunc(fixture.Must(stream.Recv())(t).Results, want, func(r *candyv1.Result, want candy.Solution) bool {
				s := r.GetSolution()
				return want == candy.Solution{Gifts: s.GetGifts(), Rounds: s.GetRounds(), Final: s.GetFinalCandies()}
			}) {
				t.Fatalf("a response of %d cases is wrong", len(want))
			}
		}
		if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
			t.Errorf("the stream ended with %v", err)
		}
	})
}

func TestABadRequestEndsTheStreamAfterEarlierAnswers(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		for _, bad := range []any{
			&candyv1.SolveBatchRequest{Limits: 7},
			&candyv1.SolveBatchRequest{Cases: slices.Repeat([]*candyv1.Case{{}}, wire.MaxCases+1)},
			&candyv1.SolveBatchRequest{Cases: []*candyv1.Case{{Id: strings.Repeat("x", wire.MaxID+1)}}},
			&wire.Message{Data: mem.BufferSlice{mem.SliceBuffer("\x0a\x05")}},
		} {
			stream := fixture.Must(r.SolveBatch(t.Context(), grpc.ForceCodecV2(wire.Codec)))(t)
			for _, request := range []any{sampleBatch, sampleBatch, bad, sampleBatch} {
				_ = stream.SendMsg(request)
			}
			fixture.Must(stream.Recv())(t)
			fixture.Must(stream.Recv())(t)
			_, err := stream.Recv()
			wantCode(t, err, codes.InvalidArgument)
		}
		stream := r.stream()
		_ = stream.Send(&candyv1.SolveBatchRequest{Cases: []*candyv1.Case{{Candies: make([]int32, wire.MaxMessage)}}})
		_, err := stream.Recv()
		wantCode(t, err, codes.ResourceExhausted)
	})
}

func TestAPanicInAWorkerEndsOnlyItsCall(t *testing.T) {
	var log bytes.Buffer
	with(t, Config{Workers: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))}, func(t *testing.T, r *rig) {
		release := r.occupy(r.service.Workers)
		r.service.Workers.Put(nil)
		stream := r.stream()
		request, _ := randomRequest(rand.New(rand.NewPCG(1, 1)), wire.MaxCases)
		fixture.Check(t, stream.Send(request))
		if _, err := stream.Recv(); status.Code(err) != codes.Internal || status.Convert(err).Message() != "internal error" {
			t.Errorf("got %v", err)
		}
		r.solvesSample(t.Context())
		r.occupy(r.service.Workers)
		release()
		fixture.Check(t, r.Shutdown(t.Context()))
		if !strings.Contains(log.String(), "goroutine") {
			t.Errorf("no stack in the log: %s", &log)
		}
	})
}

func TestSmallCallsPassQueuedWorkAndCancellingDropsIt(t *testing.T) {
	with(t, Config{Workers: 2}, func(t *testing.T, r *rig) {
		release := r.occupy(r.service.Workers)
		ctx, cancel := context.WithCancel(t.Context())
		stream := fixture.Must(r.SolveBatch(ctx))(t)
		request, _ := randomRequest(rand.New(rand.NewPCG(1, 1)), 3000)
		for range 3 {
			fixture.Check(t, stream.Send(request))
		}
		synctest.Wait()
		if r.service.Workers.Waiting() != 3 {
			t.Errorf("%d requests wait for workers", r.service.Workers.Waiting())
		}
		r.solvesSample(t.Context())
		r.stream()
		cancel()
		synctest.Wait()
		if r.service.Workers.Waiting() != 0 {
			t.Errorf("%d requests wait for workers", r.service.Workers.Waiting())
		}
		release()
		if r.metrics.solved.Load() != 2 {
			t.Errorf("%d cases were solved, want the 2 small ones", r.metrics.solved.Load())
		}
	})
}
