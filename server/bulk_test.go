package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
)

type (
	fileRequest = candyv1.SolveFileRequest
	contestant  = candyv1.CheckBatchRequest
)

// exchangeAll sends while it reads. The error is nil if the call ended with OK.
func exchangeAll[In, Out any](stream interface {
	Send(*In) error
	Recv() (*Out, error)
	CloseSend() error
}, requests []*In,
) (responses []*Out, err error) {
	go func() {
		for _, request := range requests {
			_ = stream.Send(request)
		}
		_ = stream.CloseSend()
	}()
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return responses, nil
		}
		if err != nil {
			return responses, err
		}
		responses = append(responses, response)
	}
}

func (r *rig) bulk() candyv1.BulkServiceClient { return candyv1.NewBulkServiceClient(r.conn) }

// solveFile returns the answers, and the places of the faults.
func (r *rig) solveFile(requests ...*fileRequest) (output string, places []string, err error) {
	responses, err := exchangeAll(fixture.Must(r.bulk().SolveFile(r.t.Context()))(r.t), requests)
	for _, response := range responses {
		if !strings.HasSuffix(response.Output, "\n") {
			r.t.Errorf("a response ends within a line: %.50q", response.Output)
		}
		output += response.Output
		for _, fault := range response.Faults {
			places = append(places, fmt.Sprint(fault.Line, ":", fault.Column))
		}
	}
	var line, column int
	if n, _ := fmt.Sscanf(status.Convert(err).Message(), "line %d, column %d", &line, &column); n == 2 {
		places = append(places, fmt.Sprint(line, ":", column))
	}
	return output, places, err
}

func (r *rig) checkBatch(requests ...*contestant) ([]*candyv1.CheckBatchResponse, error) {
	return exchangeAll(fixture.Must(r.bulk().CheckBatch(r.t.Context()))(r.t), requests)
}

// asTheCommandDoes reads a file with the job of candy solve.
func asTheCommandDoes(t *testing.T, file []byte) (output string, places []string) {
	job := engine.AnswerJob(judgefile.Formats[0].Dialect(), engine.NewLocal(1))
	job.Inputs = []engine.Input{{Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file)), nil }}}
	fixture.Must(job.Run(t.Context(), func(_ int, event engine.Event) error {
		var fault *judgefile.Error
		switch event := event.(type) {
		case *engine.Cases:
			output += string(event.Text)
		case engine.Refused:
			output += "error\n"
			fault = event.Faults[0]
		case engine.End:
			fault, _ = errors.AsType[*judgefile.Error](event.Err)
		}
		if fault != nil {
			places = append(places, fmt.Sprint(fault.Line, ":", fault.Column))
		}
		return nil
	}))(t)
	return output, places
}

func randomFile(t *testing.T, rng *rand.Rand, lines int) []byte {
	good := []string{"3\n2 2 4", "4 2 4 2 4", "# 糖果 🍬", "", "３\n２，６，１０", "5\n2\n\n4 6\t8 1000 ", "99\n" + strings.Repeat("998 12 4 ", 33)}
	bad := []string{"3\n2 3 4", "2 2 2", "3 2 x 4", "9 2"}
	ending := []string{"\n", "\r\n", "\r"}[rng.IntN(3)]
	var text strings.Builder
	for range lines {
		line := good[rng.IntN(len(good))]
		if rng.IntN(lines+1) == 0 {
			line = bad[rng.IntN(len(bad))]
		}
		text.WriteString(strings.ReplaceAll(line+"\n", "\n", ending))
	}
	file := text.String()[:max(0, text.Len()-rng.IntN(2))]
	switch rng.IntN(4) {
	case 0:
		return []byte("\uFEFF" + file)
	case 1:
		return fixture.Must(unicode.UTF16(rng.IntN(2) == 0, unicode.UseBOM).NewEncoder().Bytes([]byte(file)))(t)
	}
	return []byte(file)
}

func TestAFileMayBeCutAnywhere(t *testing.T) {
	with(t, Config{Workers: 3}, func(t *testing.T, r *rig) {
		w := startWeb(r, 1, false)
		rng := rand.New(rand.NewPCG(2, 5))
		for i := range 150 {
			lines, longestPart := rng.IntN(12), 1+rng.IntN(9)
			if i%50 == 49 {
				lines, longestPart = 80_000, wire.MaxMessage-10
			}
			file := randomFile(t, rng, lines)
			want, wantPlaces := asTheCommandDoes(t, file)
			requests := []*fileRequest{{}}
			for rest := file; len(rest) > 0; {
				size := min(len(rest), rng.IntN(longestPart+1))
				requests = append(requests, &fileRequest{Data: rest[:size]})
				rest = rest[size:]
			}
			if got, places, err := r.solveFile(requests...); got != want || !slices.Equal(places, wantPlaces) {
				t.Fatalf("SolveFile of %.200q: %.99q at %v, %v; want %.99q at %v", file, got, places, err, want, wantPlaces)
			}

			got := w.postNext("/solve", iotest.HalfReader(bytes.NewReader(file)))
			var places []string
			for line := range strings.Lines(strings.TrimPrefix(got, "400 ")) {
				places = append(places, strings.SplitN(line, ": ", 2)[0])
			}
			if wantPlaces == nil && got != "200 "+want || wantPlaces != nil && !slices.Equal(places, wantPlaces) {
				t.Fatalf("POST of %.200q: %.200q; want %.99q at %v", file, got, want, wantPlaces)
			}
		}
	})
}

func TestTheFirstRequestSetsTheFormat(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		const sharing, extended = candyv1.Format_FORMAT_SHARING, candyv1.Limits_LIMITS_EXTENDED
		data := []byte(sampleText)
		for _, test := range []struct {
			requests    []*fileRequest
			want, fault string
		}{
			{[]*fileRequest{{Format: sharing}, {Data: data}, {Data: data, Format: sharing, Limits: extended}}, "2 4\n2 4\n", ""},
			{[]*fileRequest{{Data: data}, {Format: candyv1.Format_FORMAT_LANQIAO, Limits: candyv1.Limits_LIMITS_JUDGE}}, "4\n", ""},
			{[]*fileRequest{{Data: data}, {Format: sharing}}, "4\n", "a later one has set others"},
			{[]*fileRequest{{Data: data}, {Limits: extended}}, "4\n", "a later one has set others"},
			{[]*fileRequest{{Format: 9}}, "", "unknown format"},
			{nil, "", "holds no case"},
		} {
			got, _, err := r.solveFile(test.requests...)
			isRefused := status.Code(err) == codes.InvalidArgument && strings.Contains(err.Error(), test.fault)
			if got != test.want || isRefused != (test.fault != "") || !isRefused && err != nil {
				t.Errorf("%v: got %q, %v", test.requests, got, err)
			}
		}
	})
}

func TestAFileThatWaitsForItsCallerHoldsOnlyAStream(t *testing.T) {
	with(t, Config{MaxStreams: 2, Token: "one"}, func(t *testing.T, r *rig) {
		ctx := withHeaders(t, "authorization", "Bearer one")
		file := fixture.Must(r.bulk().SolveFile(ctx))(t)
		fixture.Check(t, file.Send(&fileRequest{Data: []byte(largeText.Input + "3\n2 2")}))
		if got := fixture.Must(file.Recv())(t).Output; got != strings.Repeat("4\n", 10_000) {
			t.Errorf("got %.50q", got)
		}
		r.wantHeld(r.limits.Solving.Large, 0, 0)
		fixture.Must(r.bulk().CheckBatch(ctx))(t)
		synctest.Wait()
		_, err := fixture.Must(r.SolveBatch(ctx))(t).Recv()
		wantFull(t, err)

		fixture.Check(t, r.SetTokens("two"))
		fixture.Check(t, file.Send(&fileRequest{Data: []byte(" 4\n")}))
		_, err = file.Recv()
		wantCode(t, err, codes.Unauthenticated)
	})
}

func TestAFileMayFinishWhileTheServerStops(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		file := fixture.Must(r.bulk().SolveFile(t.Context()))(t)
		for range 2 {
			fixture.Check(t, file.Send(&fileRequest{Data: []byte(sampleText)}))
			fixture.Must(file.Recv())(t)
			go r.Shutdown(t.Context())
			time.Sleep(time.Minute)
		}
		fixture.Check(t, file.CloseSend())
		if _, err := file.Recv(); !errors.Is(err, io.EOF) {
			t.Error(err)
		}
	})
}

func TestAFileThatWasCutShortNeverEndsWithOK(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		release := r.occupy(r.service.Workers)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := exchangeAll(fixture.Must(r.bulk().SolveFile(ctx))(t), []*fileRequest{{Data: bytes.Repeat([]byte(sampleText), 100_000)}})
		wantCode(t, err, codes.DeadlineExceeded)
		r.wantHeld(r.limits.Solving.Large, 0, 0)
		release()

		file := fixture.Must(r.bulk().SolveFile(t.Context()))(t)
		fixture.Check(t, file.Send(&fileRequest{Data: []byte(sampleText)}))
		fixture.Must(file.Recv())(t)
		grace, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go r.Shutdown(grace)
		_, err = file.Recv()
		wantCode(t, err, codes.Unavailable)
	})
}

// printsRounds returns the attempts of a contestant with that mistake.
func (r *rig) printsRounds() *candyv1.CheckRequest {
	request := new(candyv1.CheckRequest)
	for _, test := range fixture.Must(r.GenerateSuite(r.t.Context(), &candyv1.GenerateSuiteRequest{}))(r.t).Tests {
		game := fixture.Must(r.SolveText(r.t.Context(), &candyv1.SolveTextRequest{Input: test.Input, Format: candyv1.Format_FORMAT_SHARING}))(r.t)
		request.Attempts = append(request.Attempts, &candyv1.Attempt{Id: test.Name, Input: test.Input, Output: strings.Fields(game.Output)[0]})
	}
	return request
}

func TestABatchGivesWhatCheckGivesInOrder(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		attempts := r.printsRounds().Attempts
		var class []*contestant
		var want []*candyv1.CheckBatchResponse
		for i := range attempts {
			check := &candyv1.CheckRequest{Attempts: attempts[i:], Language: []string{"", "zh"}[i%2], Format: candyv1.Format(i % 4)}
			class = append(class, &contestant{Id: fmt.Sprint(i), Check: check})
			want = append(want, &candyv1.CheckBatchResponse{Id: fmt.Sprint(i), Check: fixture.Must(r.Check(t.Context(), check))(t)})
		}
		for fault, last := range map[string]*contestant{
			"request 31: id has 65 bytes":       {Id: strings.Repeat("x", 65)},
			`request 31: unknown language "fr"`: {Check: &candyv1.CheckRequest{Language: "fr"}},
			"request 31: attempts[0] has both":  {Check: &candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{Output: "4", RawOutput: []byte("4")}}}},
		} {
			got, err := r.checkBatch(append(slices.Clip(class), last, class[0])...)
			if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" || status.Code(err) != codes.InvalidArgument || !strings.Contains(err.Error(), fault) {
				t.Errorf("%v\n%s", err, diff)
			}
		}
		if mistake := want[1].Check.LikelyMistakes[0]; !strings.Contains(mistake.Explanation, "轮数") || !strings.Contains(mistake.Fix, "计数器") {
			t.Errorf("got %v", mistake)
		}

		// Protobuf joins a message that comes in pieces.
		half := fixture.Must(proto.Marshal(&contestant{Check: &candyv1.CheckRequest{Attempts: slices.Repeat([]*candyv1.Attempt{{}}, 9000)}}))(t)
		err := r.conn.Invoke(t.Context(), candyv1.BulkService_CheckBatch_FullMethodName, raw(slices.Concat(half, half)), new(wire.Message))
		wantCode(t, err, codes.InvalidArgument)
	})
}

func TestTheExampleIsTheSmallestFailedCase(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		const three = "5\n2 4 6 8 10\n4\n2 4 2 4\n" + sampleText
		for _, test := range []struct {
			input, output string
			want          *candyv1.Example
		}{
			{three, "0 1 4", &candyv1.Example{Id: "a", Input: "4\n2 4 2 4\n", Expected: "4\n", Actual: "1\n"}},
			{sampleText + sampleText, "4", &candyv1.Example{Id: "a", Input: sampleText + sampleText, Expected: "4\n4\n", Actual: "4"}},
			{sampleText + sampleText, "4 2.5", &candyv1.Example{Id: "a", Input: sampleText + sampleText, Expected: "4\n4\n", Actual: "4 2.5"}},
			{sampleText, "\xc7\xeb4", &candyv1.Example{Id: "a", Input: sampleText, Expected: "4\n", Actual: "\uFFFD4"}},
			{sampleText, strings.Repeat("糖", 400), &candyv1.Example{Id: "a", Input: sampleText, Expected: "4\n", Actual: strings.Repeat("糖", 341) + "\uFFFD"}},
			{strings.Repeat(sampleText, 11), "", nil},
			{sampleText, "\xff\xfe4\x00", nil},
		} {
			attempts := []*candyv1.Attempt{{Input: "x"}, {Id: "a", Input: test.input, RawOutput: []byte(test.output)}}
			if got := fixture.Must(r.Check(t.Context(), &candyv1.CheckRequest{Attempts: attempts}))(t).Example; !proto.Equal(got, test.want) {
				t.Errorf("%q: got %v", test.output, got)
			}
		}
	})
}

func TestADiagnosisWaitsItsTurnOrSaysThatItCouldNot(t *testing.T) {
	with(t, Config{Workers: 1}, func(t *testing.T, r *rig) {
		request := r.printsRounds()
		time.AfterFunc(time.Hour, r.holdDiagnosis())
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		asked := time.Now()
		if got := fixture.Must(r.Check(ctx, request))(t); !got.DiagnosisIncomplete || got.LikelyMistakes != nil || len(got.Judgements) != 30 || time.Since(asked) != 30*time.Second {
			t.Errorf("got %v after %v", got, time.Since(asked))
		}
		if got := fixture.Must(r.Check(t.Context(), request))(t); got.DiagnosisIncomplete || got.LikelyMistakes[0].Name != "prints-rounds" {
			t.Errorf("got %v", got)
		}
		request.Attempts[0].Input = strings.Repeat(sampleText, 20_001)
		if got := fixture.Must(r.Check(t.Context(), request))(t); !got.DiagnosisIncomplete {
			t.Errorf("too many cases to replay gave %v", got.LikelyMistakes)
		}
	})
}

func TestContestantsAreWorkedOnAFewAtATime(t *testing.T) {
	with(t, Config{Workers: 2}, func(t *testing.T, r *rig) {
		class := slices.Repeat([]*contestant{{Check: r.printsRounds()}}, 20)
		defer r.holdDiagnosis()()
		defer r.holdDiagnosis()()
		go r.checkBatch(class...)
		r.wantHeld(r.limits.Judging.Small, 8, 0)
		if got, _, _ := r.solveFile(&fileRequest{Data: []byte(largeText.Input)}); len(got) != 20_000 {
			t.Errorf("beside them, a file got %.50q", got)
		}
	})
}
