package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/candyring/candyring/client"
	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

const sample = "3\n2 2 4\n"

func stockConn(t *testing.T) *grpc.ClientConn {
	conn := fixture.Must(grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec))))(t)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// readers are the ways in which a caller may hold some text.
func readers(t *testing.T, text string) map[string]io.Reader {
	afterHeader := strings.NewReader("header" + text)
	fixture.Must(afterHeader.Seek(6, io.SeekStart))(t)
	file := fixture.Must(os.Open(fixture.Save(t, "in", []byte(text))))(t)
	t.Cleanup(func() { _ = file.Close() })
	return map[string]io.Reader{"file": file, "partly read": afterHeader, "buffer": bytes.NewBufferString(text), "with EOF": iotest.DataErrReader(strings.NewReader(text))}
}

// texts have more than a block of cases, of which some are refused.
func texts() []*candyv1.SolveFileRequest {
	rng := rand.New(rand.NewPCG(1, 1))
	var cases strings.Builder
	for range 9000 {
		fmt.Fprintf(&cases, "4\n%d %d 30 %d\n", 2+2*rng.IntN(15), 2+2*rng.IntN(15), 2+rng.IntN(50)/49)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cases.String())
	return []*candyv1.SolveFileRequest{
		{},
		{Data: []byte(sample)},
		{Data: []byte(sample), Format: 99},
		{Data: []byte(sample), Limits: 99},
		{Data: []byte(cases.String())},
		{Data: []byte(utf16)},
		{Data: []byte(cases.String() + "3\n2 x 4\n" + sample)},
		{Data: []byte("2\n0 65534\n0\n"), Format: candyv1.Format_FORMAT_SHARING},
		{Data: []byte("2\n0 65534\n"), Limits: candyv1.Limits_LIMITS_EXTENDED},
		{Data: []byte("9000\n" + cases.String()), Format: candyv1.Format_FORMAT_CANDY_WAR},
	}
}

func sameStatus(a, b error) bool {
	sameDetail := func(a, b any) bool { return proto.Equal(a.(proto.Message), b.(proto.Message)) }
	return fmt.Sprint(a) == fmt.Sprint(b) && slices.EqualFunc(status.Convert(a).Details(), status.Convert(b).Details(), sameDetail)
}

func TestSolveFileGivesWhatTheRPCGives(t *testing.T) {
	bothClients(t, func(t *testing.T, c *client.Client) {
		for i, request := range texts() {
			stream := fixture.Must(candyv1.NewBulkServiceClient(stockConn(t)).SolveFile(t.Context()))(t)
			fixture.Check(t, errors.Join(stream.Send(request), stream.CloseSend()))
			want := new(candyv1.SolveFileResponse)
			response, wantErr := stream.Recv()
			for ; wantErr == nil; response, wantErr = stream.Recv() {
				want.Output += response.Output
				want.Faults = append(want.Faults, response.Faults...)
			}
			if errors.Is(wantErr, io.EOF) {
				wantErr = nil
			}
			for name, r := range readers(t, string(request.Data)) {
				var out strings.Builder
				faults, err := c.SolveFile(t.Context(), &out, r, request.Format, request.Limits)
				if !proto.Equal(want, &candyv1.SolveFileResponse{Output: out.String(), Faults: faults}) || !sameStatus(err, wantErr) {
					t.Errorf("text %d as %s: got %.30q, %d faults and %v; want %.30q, %d and %v", i, name, &out, len(faults), err, want.Output, len(want.Faults), wantErr)
				}
			}
		}
	})
}

func TestCheckFileGivesWhatCheckGives(t *testing.T) {
	bothClients(t, func(t *testing.T, c *client.Client) {
		stock := candyv1.NewJudgeServiceClient(stockConn(t))
		many := strings.Repeat("4\n", 20_000)
		for i, test := range [][2]string{
			{sample, "4"}, {sample, "\uFEFF4\r\n\x1a"}, {sample, ""}, {sample, "4 4"}, {sample, "\xff\x1b"}, {"", "4"}, {"3 2 3 4", "4"}, {sample + "x", "4"},
			{strings.Repeat(sample, 20_000), many}, {strings.Repeat(sample, 20_001), many + "5"}, {strings.Repeat(sample, 20_000) + "3\n2 3 4", many},
		} {
			request := &candyv1.CheckRequest{Attempts: []*candyv1.Attempt{{Input: test[0], RawOutput: []byte(test[1])}}}
			want := fixture.Must(stock.Check(t.Context(), request))(t).Judgements[0]
			outputs := readers(t, test[1])
			for name, input := range readers(t, test[0]) {
				if got, err := c.CheckFile(t.Context(), input, outputs[name], 0, 0); err != nil || !proto.Equal(got, want) {
					t.Errorf("test %d as %s: got %v, %v; want %v", i, name, got, err, want)
				}
			}
		}
	})
}

func TestSolveFileAnswersWhileItsReaderWaits(t *testing.T) {
	bothClients(t, func(t *testing.T, c *client.Client) {
		input, typing := io.Pipe()
		reading, output := io.Pipe()
		done := make(chan error)
		go func() {
			_, err := c.SolveFile(t.Context(), output, input, 0, 0)
			done <- err
		}()
		for range 3 {
			fixture.Must(io.WriteString(typing, sample))(t)
			answer := make([]byte, 2)
			if fixture.Must(io.ReadFull(reading, answer))(t); string(answer) != "4\n" {
				t.Errorf("got %q", answer)
			}
		}
		fixture.Check(t, errors.Join(typing.Close(), <-done))
	})
}

func TestSolveFileCanAnswerAnHTTPRequest(t *testing.T) {
	handler := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := client.NewLocal().SolveFile(r.Context(), w, r.Body, 0, 0); err != nil {
			t.Error(err)
		}
	}))
	defer handler.Close()
	chunked := io.MultiReader(strings.NewReader(strings.Repeat(sample, 500_000)))
	response := fixture.Must(handler.Client().Post(handler.URL, "text/plain", chunked))(t)
	defer response.Body.Close()
	if got := fixture.Must(io.ReadAll(response.Body))(t); len(got) != 2*500_000 {
		t.Errorf("%d answers", len(got)/2)
	}
}

// A doubling has the other methods of the reader that it embeds.
type doubling struct{ *strings.Reader }

func (d doubling) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("1"), []byte("2")))
	return n, err
}

func TestAWrappersOwnReadIsUsed(t *testing.T) {
	r := doubling{strings.NewReader(strings.Repeat("3 1 1 4\n", 100_000))}
	if faults, err := client.NewLocal().SolveFile(t.Context(), io.Discard, r, 0, 0); err != nil || faults != nil {
		t.Errorf("got %d faults, and %v", len(faults), err)
	}
}

// endless repeats its text, up to a bound, and counts the bytes.
type endless struct {
	text string
	read atomic.Int64
}

func (e *endless) Read(p []byte) (int, error) {
	if e.read.Load() > 256<<20 {
		return 0, errors.New("this should have stopped long ago")
	}
	n := copy(p, strings.Repeat(e.text, len(p)/len(e.text)))
	e.read.Add(int64(n))
	return n, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// TestMain then looks for goroutines that are left.
func TestAFailedReaderOrWriterIsAnError(t *testing.T) {
	bothClients(t, func(t *testing.T, c *client.Client) {
		broken := fmt.Errorf("as net/http has it: %w", io.EOF)
		breaks := func(text string) io.Reader { return io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)) }
		var out strings.Builder
		_, readErr := c.SolveFile(t.Context(), &out, breaks(sample+"3\n2 2 4"), 0, 0)
		input := &endless{text: sample}
		_, writeErr := c.SolveFile(t.Context(), writerFunc(func([]byte) (int, error) { return 0, broken }), input, 0, 0)
		read := input.read.Load()
		_, lastWriteErr := c.SolveFile(t.Context(), writerFunc(func([]byte) (int, error) { return 0, broken }), strings.NewReader(sample), 0, 0)
		_, inputErr := c.CheckFile(t.Context(), breaks("3 2 3 4\n"), strings.NewReader("4"), 0, 0)
		_, outputErr := c.CheckFile(t.Context(), strings.NewReader(sample), breaks("4\n"), 0, 0)
		for i, err := range []error{readErr, writeErr, lastWriteErr, inputErr, outputErr} {
			if !errors.Is(err, broken) {
				t.Errorf("call %d: got %v", i, err)
			}
		}
		if out.String() != "4\n" || input.read.Load() != read {
			t.Errorf("got %q; %d bytes were read after the call", &out, input.read.Load()-read)
		}
	})
}

func TestTheEndOfAContextOrClientEndsACallThatWaits(t *testing.T) {
	bothClients(t, func(t *testing.T, c *client.Client) {
		blocked, writer := io.Pipe()
		defer writer.Close()
		// Each reader ends its call's context, and then blocks.
		after := func(end func()) io.Reader {
			return io.MultiReader(io.TeeReader(strings.NewReader(sample), writerFunc(func(p []byte) (int, error) { end(); return len(p), nil })), blocked)
		}
		ctx, cancel := context.WithCancel(t.Context())
		_, solveErr := c.SolveFile(ctx, io.Discard, after(cancel), 0, 0)
		ctx, cancel = context.WithCancel(t.Context())
		_, checkErr := c.CheckFile(ctx, strings.NewReader(sample), after(cancel), 0, 0)
		_, judgeErr := c.JudgeService().GenerateSuite(ctx, nil)
		_, closeErr := c.SolveFile(t.Context(), io.Discard, after(func() { _ = c.Close() }), 0, 0)
		_, closedErr := c.JudgeService().Trace(t.Context(), &candyv1.TraceRequest{Candies: []int32{2, 2, 4}})
		if errs := []error{solveErr, checkErr, judgeErr, closeErr, closedErr}; !slices.Equal(errs, slices.Repeat([]error{context.Canceled}, 5)) {
			t.Errorf("got %v", errs)
		}
	})
}

func TestJudgeServiceGivesWhatAStockClientGets(t *testing.T) {
	type judge = candyv1.JudgeServiceClient
	ctx := t.Context()
	text := func(input string) func(judge) (proto.Message, error) {
		return func(j judge) (proto.Message, error) { return j.SolveText(ctx, &candyv1.SolveTextRequest{Input: input}) }
	}
	trace := func(counts ...int32) func(judge) (proto.Message, error) {
		return func(j judge) (proto.Message, error) { return j.Trace(ctx, &candyv1.TraceRequest{Candies: counts}) }
	}
	check := func(language string, attempts ...*candyv1.Attempt) func(judge) (proto.Message, error) {
		return func(j judge) (proto.Message, error) {
			return j.Check(ctx, &candyv1.CheckRequest{Language: language, Attempts: attempts})
		}
	}
	wordy := []*candyv1.Attempt{{Input: sample, Output: "= 4"}, {Input: "3 2 2 2", Output: "= 0"}, {Input: "3 2 6 10", Output: "= 6"}}
	calls := []func(judge) (proto.Message, error){
		text(sample + "3\n2 3 4\n"), text("3 2 x 4"), trace(2, 2, 4), trace(2, 3, 4), trace(make([]int32, 10_001)...),
		check("zh-CN", wordy...), check("fr-FR"), check("", slices.Repeat(wordy[:1], 16_385)...),
		func(j judge) (proto.Message, error) { return j.GenerateSuite(ctx, nil) },
	}
	bothClients(t, func(t *testing.T, c *client.Client) {
		stock := candyv1.NewJudgeServiceClient(stockConn(t))
		for i, call := range calls {
			want, wantErr := call(stock)
			if got, err := call(c.JudgeService()); !proto.Equal(got, want) || !sameStatus(err, wantErr) {
				t.Errorf("call %d: got %.200v, %v; want %.200v, %v", i, got, err, want, wantErr)
			}
		}
		advice := fixture.Must(check("zh_CN", wordy...)(c.JudgeService()))(t).(*candyv1.CheckResponse).LikelyMistakes[0].Fix
		_, notUTF8 := text("\xff")(c.JudgeService())
		_, large := text(strings.Repeat(" ", 4<<20))(c.JudgeService())
		_, largeAnswer := text(strings.Repeat("1 1\n", 900_000))(c.JudgeService())
		got := []codes.Code{status.Code(notUTF8), status.Code(large), status.Code(largeAnswer)}
		if !slices.Equal(got, []codes.Code{codes.InvalidArgument, codes.ResourceExhausted, codes.ResourceExhausted}) || advice[0] < 0x80 {
			t.Errorf("got %v, and %q", got, advice)
		}
	})
}
