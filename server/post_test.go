package server

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
)

// repeated is a body of some text, over and over.
func repeated(s string, times int) io.Reader {
	var readers []io.Reader
	for range times {
		readers = append(readers, text(s))
	}
	return io.MultiReader(readers...)
}

func handle(t *testing.T, cfg Config, request *http.Request, headers ...string) *httptest.ResponseRecorder {
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	s := fixture.Must(New(cfg))(t)
	defer func() { fixture.Check(t, s.Shutdown(t.Context())) }()
	response := httptest.NewRecorder()
	s.HTTPHandler().ServeHTTP(response, request)
	return response
}

func postTo(path string, body io.Reader) *http.Request {
	return httptest.NewRequest(http.MethodPost, path, body)
}

func TestAnswersPastTheFirstMiBWaitInAFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	file := func() io.Reader { return repeated(strings.Repeat("3 2 2 4\n3 2 2 2\n", 1000), 600) }
	got := handle(t, Config{}, postTo("/solve", file()))
	if got.Body.String() != strings.Repeat("4\n0\n", 600_000) || got.Header().Get("Content-Length") != "2400000" {
		t.Errorf("got %d bytes, with %v", got.Body.Len(), got.Header())
	}
	fixture.Check(t, os.Remove(dir)) // It must be empty.
	if got := handle(t, Config{}, postTo("/solve", file())); got.Code != 500 || !strings.Contains(got.Body.String(), "no room") {
		t.Errorf("got %d %.50s", got.Code, got.Body)
	}
	if got := handle(t, Config{}, postTo("/solve", text(sampleText))); got.Code != 200 {
		t.Errorf("a small file got %d", got.Code)
	}
}

func TestTheAnswersOfAllUploadsHaveACap(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	with(t, Config{}, func(t *testing.T, r *rig) {
		r.spooled.Store(maxSpooled)
		w := startWeb(r, 1, false)
		w.want("503 1the answers to uploads are at their cap", "/solve", repeated(strings.Repeat(sampleText, 1000), 600))
		w.want("200 4\n", "/solve", text(sampleText))
		if r.spooled.Load() != maxSpooled {
			t.Errorf("the count is off by %d", r.spooled.Load()-maxSpooled)
		}
	})
}

func TestAnEndlessUploadMeetsALimit(t *testing.T) {
	nothing := string(fixture.Must(io.ReadAll(gzipped(t, "")))(t))
	for _, test := range []struct{ unit, encoding, want string }{
		{strings.Repeat(" ", 999) + "\n", "", "400 67109:1: no number in the last 64 MiB"},
		{nothing, "gzip", "400 the request's body cannot be read: 4 MiB of gzip have yielded nothing"},
		{"1 65534\n", "", "413 the answers would pass 64 MiB"},
	} {
		body := repeated(strings.Repeat(test.unit, 1<<20/len(test.unit)), 100)
		got := handle(t, Config{}, postTo("/solve?input-format=sharing", body), "Content-Encoding", test.encoding)
		if !strings.HasPrefix(fmt.Sprint(got.Code, " ", got.Body), test.want) {
			t.Errorf("got %d %.100s", got.Code, got.Body)
		}
	}
}

func TestAnEarlyFaultReachesASlowCallerThatSendsFirst(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		conn := fixture.Must(dialSlowly(t.Context(), startWeb(r, 1, false).listener, honestRate))(t)
		defer time.Sleep(time.Minute) // The link's pauses must end.
		defer conn.Close()
		file := "3 2 x 4\n" + strings.Repeat("\n", 7<<20)
		fixture.Must(fmt.Fprintf(conn, "POST /solve HTTP/1.1\r\nHost: server\r\nContent-Length: %d\r\n\r\n%s", len(file), file))(t)
		response := fixture.Must(http.ReadResponse(bufio.NewReader(conn), nil))(t)
		if got := fixture.Must(io.ReadAll(response.Body))(t); !strings.HasPrefix(string(got), "1:5: ") {
			t.Errorf("got %s", got)
		}
	})
}

func TestACallerAtTheWrongPlaceIsToldWhereToGo(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	withHTTP(t, oneWorker, func(t *testing.T, w *web) {
		for _, test := range []struct{ path, contentType, body, want string }{
			{"/solve", form, "32 2 4", "if curl's -d dropped them, use --data-binary\n"},
			{"/solve", form, "32\n2 4", "counts\n"},
			{candyv1.BulkService_SolveFile_FullMethodName, "application/json", "{}", "404 a streaming call needs gRPC"},
			{batchMethod, "application/connect+json", "", `"code":"unimplemented","message":"a streaming call needs gRPC`},
		} {
			if got := w.postNext(test.path, text(test.body), "Content-Type", test.contentType); !strings.Contains(got, test.want) {
				t.Errorf("%v: got %q", test, got)
			}
		}
		if w.version == 2 {
			w.rig.listener = w.listener
			_, err := candyv1.NewCandyServiceClient(w.dial(grpc.WithDisableRetry())).Solve(t.Context(), sample)
			if !strings.Contains(fmt.Sprint(err), "Unimplemented desc = this port serves HTTP") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestTheConnectSpecification(t *testing.T) {
	const json, circle = "application/json", `{"candies":[2,2,4]}`
	got := handle(t, Config{}, postTo(solveMethod, text(circle)), "Content-Type", json, "Content-Encoding", "br")
	if !strings.Contains(got.Body.String(), `"unimplemented"`) || got.Header().Get("Accept-Encoding") != "gzip" {
		t.Errorf("an unknown encoding: %s, with %v", got.Body, got.Header())
	}
	if got := handle(t, Config{}, postTo(suiteMethod, nil), "Content-Type", "application/proto", "Content-Encoding", "gzip"); got.Code != 200 {
		t.Errorf("an empty body: %s", got.Body)
	}
	if got := handle(t, Config{}, postTo(solveMethod, text("\uFEFF"+circle)), "Content-Type", json); got.Code != 200 {
		t.Errorf("a BOM: %s", got.Body)
	}
	got = handle(t, Config{}, postTo(solveMethod, text("\x00\x00\x00\x00\x05\x0a\x03\x02\x02\x04")), "Content-Type", "application/grpc-web+proto")
	if body := got.Body.String(); !strings.Contains(body, "\x0a\x06\x08\x04") || !strings.Contains(body, "grpc-status: 0") {
		t.Errorf("gRPC-Web: %q", body)
	}
}

func TestOnlyAnAllowedOriginMayReadAResponse(t *testing.T) {
	const origin = "https://oj.example"
	for allowed, want := range map[string]string{"": "", "*": "*", "http://a.example, HTTPS://OJ.example:443/": origin, "http://oj.example": ""} {
		cfg := Config{HTTPAllowOrigin: allowed, Token: "one"}
		preflight := handle(t, cfg, httptest.NewRequest(http.MethodOptions, "/solve", nil), "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization")
		refusal := handle(t, cfg, postTo("/solve", text(sampleText)), "Origin", origin)
		for _, got := range []*httptest.ResponseRecorder{preflight, refusal} {
			if got.Header().Get("Access-Control-Allow-Origin") != want {
				t.Errorf("%q: got %v", allowed, got.Header())
			}
		}
	}
	for _, slip := range []string{"oj.example", "https://oj.example/lab", "https://*.example", "null", "https://a.example,", "https://me@oj.example", "https://糖.example"} {
		if _, err := New(Config{HTTPAllowOrigin: slip}); err == nil {
			t.Errorf("%q was taken", slip)
		}
	}
}

func TestHealthzNeedsNoTokenAndShowsADrain(t *testing.T) {
	withHTTP(t, func() Config { return Config{Token: "one", DrainDelay: time.Minute} }, func(t *testing.T, w *web) {
		for _, want := range []int{200, 503} {
			response := fixture.Must(w.client.Get("http://server/healthz"))(t)
			fixture.Check(t, response.Body.Close())
			if response.StatusCode != want {
				t.Errorf("got %d, want %d", response.StatusCode, want)
			}
			go w.Shutdown(t.Context())
			time.Sleep(time.Second)
		}
	})
}
