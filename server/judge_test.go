package server

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/testing/protocmp"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

const (
	textMethod     = candyv1.JudgeService_SolveText_FullMethodName
	attemptsMethod = candyv1.JudgeService_Check_FullMethodName
	suiteMethod    = candyv1.JudgeService_GenerateSuite_FullMethodName
	traceMethod    = candyv1.JudgeService_Trace_FullMethodName

	sampleText = "3\n2 2 4\n"
)

// largeText needs a turn and workers for large requests.
var largeText = &candyv1.SolveTextRequest{Input: strings.Repeat(sampleText, 10_000)}

func TestBadInputToTheJudgeNamesItsPlaceAndCause(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		for _, test := range []struct {
			method  string
			request any
			want    string
		}{
			{textMethod, &candyv1.SolveTextRequest{}, "line 1, column 1: the file holds no case"},
			{textMethod, &candyv1.SolveTextRequest{Input: sampleText, Format: 9}, "unknown format 9"},
			{textMethod, &candyv1.SolveTextRequest{Input: sampleText, Limits: -1}, "unknown limits -1"},
			{textMethod, raw([]byte("\x0a\x063\n糖\xff")), "input is not UTF-8, at line 2, column 2"},
			{textMethod, raw([]byte("\x0a\x06")), "not valid protobuf"},
			{attemptsMethod, raw([]byte("\x0a\x00\x0a\x03\x1a\x01\xff")), "attempts[1].output is not UTF-8"},
			{attemptsMethod, &candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{}, {Id: strings.Repeat("x", 65)}}}, "attempts[1].id has 65 bytes"},
			{attemptsMethod, &candyv1.CheckRequest{Attempts: slices.Repeat([]*candyv1.Attempt{{}}, 16_385)}, "at most 16384 attempts"},
			{attemptsMethod, &candyv1.CheckRequest{Format: 9}, "unknown format"},
			{suiteMethod, &candyv1.GenerateSuiteRequest{Limits: 3}, "unknown limits"},
			{traceMethod, &candyv1.TraceRequest{Candies: []int32{2, 4}}, "N is 2, outside 3 to 99; LIMITS_EXTENDED"},
			{traceMethod, &candyv1.TraceRequest{Candies: make([]int32, 20_000)}, "N is 20000"},
		} {
			err := r.conn.Invoke(t.Context(), test.method, test.request, new(wire.Message))
			if status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		}
	})
}

func TestAFaultThatEndsTheFileFailsTheCall(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		_, err := r.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: sampleText + "3\n2 x 4\n"})
		want := []any{&errdetails.ErrorInfo{Reason: "MALFORMED_INPUT", Domain: "candy.v1", Metadata: map[string]string{"line": "4", "column": "3"}}}
		if diff := cmp.Diff(want, status.Convert(err).Details(), protocmp.Transform()); diff != "" || !strings.Contains(err.Error(), "line 4, column 3: ") {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}

func TestTheCapsOnAResponse(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		got := fixture.Must(r.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: strings.Repeat("1 2\n", 101)}))(t)
		if len(got.Faults) != 100 || !strings.HasSuffix(got.Faults[0].Message, "; LIMITS_EXTENDED admits this case") {
			t.Errorf("got %d faults, and %v", len(got.Faults), got.Faults[0])
		}
		_, err := r.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: strings.Repeat("1 2\n", 700_000)}, grpc.MaxCallRecvMsgSize(1<<30))
		wantCode(t, err, codes.ResourceExhausted)

		garbage := &candyv1.Attempt{Input: sampleText, Output: strings.Repeat("\x7f", 100)}
		solved := r.metrics.solved.Load()
		_, err = r.Check(t.Context(), &candyv1.CheckRequest{Attempts: slices.Repeat([]*candyv1.Attempt{garbage}, wire.MaxCases)})
		wantCode(t, err, codes.ResourceExhausted)
		if r.metrics.solved.Load() != solved {
			t.Error("the check went on to its end")
		}

		step := candy.Extended.Step(100, 500)
		request := &candyv1.TraceRequest{Limits: candyv1.Limits_LIMITS_EXTENDED}
		for _, count := range step {
			request.Candies = append(request.Candies, int32(count))
		}
		game := fixture.Must(r.Trace(t.Context(), request))(t)
		if !game.Truncated || len(game.Rounds) != 500 || game.Solution.GetRounds() != candy.Play(step).Rounds {
			t.Errorf("got %d rounds, and %v", len(game.Rounds), game.Solution)
		}
	})
}

func TestOneTextUsesEveryWorkerUntilItsDeadline(t *testing.T) {
	const workers = 16
	with(t, Config{Workers: workers}, func(t *testing.T, r *rig) {
		defer r.occupy(r.service.Workers)()
		// The first blocks are small, and how many there are is a matter of timing. So they must wait too.
		defer r.occupy(r.service.Express)()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		row := "99\n" + strings.Repeat("1000 ", 99) + "\n"
		go r.SolveText(ctx, &candyv1.SolveTextRequest{Input: strings.Repeat(row, 8000)})
		r.wantHeld(r.limits.Solving.Large, 1, 0)
		if waiting := r.service.Workers.Waiting() + r.service.Express.Waiting(); waiting != workers {
			t.Errorf("%d blocks wait for a worker", waiting)
		}
		time.Sleep(time.Minute)
		r.wantHeld(r.limits.Solving.Large, 0, 0)
	})
}

func TestLargeTextsAreWorkedOnAFewAtATime(t *testing.T) {
	with(t, Config{Workers: 1}, func(t *testing.T, r *rig) {
		defer r.occupy(r.service.Workers)()
		check := &candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{Input: largeText.Input + "# in no other test, so its answers are not known"}}}
		for range 10 {
			go r.SolveText(t.Context(), largeText)
			go r.Check(t.Context(), check)
		}
		time.Sleep(time.Minute)
		r.wantHeld(r.limits.Solving.Large, 8, 2)
		r.wantHeld(r.limits.Judging.Large, 8, 2)
		fixture.Must(r.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: sampleText}))(t)
	})
}

func TestAnInterceptorMayKeepARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var kept []string
		r := start(t, fixture.Must(NewWithOptions(Config{}, grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			kept = append(kept, request.(*candyv1.SolveTextRequest).Input)
			return next(ctx, request)
		})))(t))
		var sent []string
		for i := range 10 {
			sent = append(sent, strings.Repeat(sampleText, 5000)+"#"+strconv.Itoa(i))
			fixture.Must(r.SolveText(t.Context(), &candyv1.SolveTextRequest{Input: sent[i]}))(t)
		}
		if !slices.Equal(kept, sent) {
			t.Error("a request has changed")
		}
	})
}

func TestReflectionHasTheCurrentFilesAndTheirComments(t *testing.T) {
	for _, generated := range []protoreflect.FileDescriptor{candyv1.File_candy_v1_candy_proto, candyv1.File_candy_v1_judge_proto, candyv1.File_candy_v1_bulk_proto} {
		served := protodesc.ToFileDescriptorProto(fixture.Must(commentedFiles{}.FindFileByPath(generated.Path()))(t))
		if served.SourceCodeInfo == nil {
			t.Errorf("%s has no comments", generated.Path())
		}
		served.SourceCodeInfo = nil
		if !proto.Equal(served, protodesc.ToFileDescriptorProto(generated)) {
			t.Errorf("%s is out of date; run go generate ./server", generated.Path())
		}
	}
}
