//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
)

func httpClient(t testing.TB, version int, config *tls.Config) *http.Client {
	protocols := new(http.Protocols)
	protocols.SetHTTP1(version == 1)
	protocols.SetHTTP2(version == 2)
	protocols.SetUnencryptedHTTP2(version == 2)
	client := &http.Client{Transport: &http.Transport{Protocols: protocols, TLSClientConfig: config, HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 64 << 10}}}
	t.Cleanup(client.CloseIdleConnections)
	return client
}

func TestHTTPHasTheServersTLS(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "both")
	writeCertificate(t, stem)
	d := candyd(t, "--tls-cert", stem+".crt", "--tls-key", stem+".key", "--tls-client-ca", stem+".crt")
	for _, version := range []int{1, 2} {
		for _, certificates := range [][]tls.Certificate{nil, fixture.Must(config.Certificates(stem+".crt", stem+".key"))(t)} {
			client := httpClient(t, version, &tls.Config{RootCAs: fixture.Must(config.Authorities(stem + ".crt"))(t), Certificates: certificates})
			_, answer, err := post(t.Context(), client, "https://"+d.http+"/solve", strings.NewReader("3 2 2 4"))
			if (string(answer) == "4\n") != (certificates != nil) {
				t.Errorf("HTTP/%d with %d certificates: %q, %v", version, len(certificates), answer, err)
			}
		}
	}
}

// A hardRequest is among the worst of its kind. Its protobuf is nil if it is only for HTTP, and its JSON if it is for a stream.
type hardRequest struct {
	name, method   string
	protobuf, json []byte
}

func hardRequests(t testing.TB) (requests []hardRequest) {
	add := func(name, method string, m proto.Message) {
		requests = append(requests, hardRequest{name, method, fixture.Must(proto.Marshal(m))(t), fixture.Must(protojson.Marshal(m))(t)})
	}
	addStream := func(name, method string, m proto.Message) {
		requests = append(requests, hardRequest{path.Base(method) + "-" + name, method, fixture.Must(proto.Marshal(m))(t), nil})
	}
	// fill leaves room for JSON's escapes.
	fill := func(unit string) string {
		return strings.Repeat(unit, (wire.MaxMessage-200)/(len(unit)+strings.Count(unit, "\n")))
	}
	step := string(judgefile.Formats[0].AppendCase(nil, candy.Extended.Step(3000, 10_000)))
	text := candyv1.JudgeService_SolveText_FullMethodName
	attempts := candyv1.JudgeService_Check_FullMethodName
	const extended = candyv1.Limits_LIMITS_EXTENDED
	for _, file := range [][2]string{
		{"tiny-cases", fill("1 2\n")},
		{"refusals", fill("1 1\n")},
		{"blank-lines", "1 2\n" + fill("\n")},
		{"fences", "1 2\n" + fill("```\n")},
		{"long-games", fill(step)},
		{"long-lines", fill(strings.Repeat("2 ", 500_000) + "#\n")},
		{"long-titles", fill("x" + strings.Repeat(" a 1", 250_000) + "\n")},
	} {
		add(file[0], text, &candyv1.SolveTextRequest{Input: file[1], Limits: extended})
		addStream(file[0], candyv1.BulkService_SolveFile_FullMethodName, &candyv1.SolveFileRequest{Data: []byte(file[1]), Limits: extended})
	}
	check := func(name string, times int, input, output string) {
		request := &candyv1.CheckRequest{Limits: extended, Attempts: slices.Repeat([]*candyv1.Attempt{{Input: input, Output: output}}, times)}
		add(name, attempts, request)
		addStream(name, candyv1.BulkService_CheckBatch_FullMethodName, &candyv1.CheckBatchRequest{Check: request})
	}
	check("most-attempts", wire.MaxCases, "3 2 2 4", strings.Repeat("1 ", 100))
	check("long-details", wire.MaxCases, "1 2", "0 "+strings.Repeat("\x7f", 225))
	check("empty-attempts", wire.MaxCases, "", "")
	check("long-output", 1, "3 2 2 4", fill("1 "))
	check("diagnosis", 1, string(judgefile.Formats[0].AppendCase(nil, candy.Extended.Step(1000, 4000))), "0")
	check("wide-spreads", 2000, "2 0 65534", "2")
	add("suite", candyv1.JudgeService_GenerateSuite_FullMethodName, &candyv1.GenerateSuiteRequest{Limits: extended})
	game := append(slices.Repeat([]int32{65_534}, 3000), make([]int32, 7000)...)
	add("trace", candyv1.JudgeService_Trace_FullMethodName, &candyv1.TraceRequest{Limits: extended, Candies: game})
	counts := []byte(`{"candies":[` + fill("2,") + "2]}")
	return append(requests,
		hardRequest{"too-many-attempts", attempts, bytes.Repeat([]byte("\x0a\x00"), wire.MaxMessage/2), []byte(`{"attempts":[` + fill("{},") + "{}]}")},
		hardRequest{"segments", candyv1.JudgeService_Trace_FullMethodName, []byte(strings.Repeat("\x0a\x01\x02", wire.MaxMessage/3)), counts},
		hardRequest{"Solve", candyv1.CandyService_Solve_FullMethodName, nil, counts},
		hardRequest{"file", "/solve?limits=extended", nil, []byte("1 2" + strings.Repeat("\n", wire.MaxMessage-3))},
		hardRequest{"file-of-answers", "/solve?input-format=sharing", nil, bytes.Repeat([]byte("1 65534\n"), 7<<20)},
		hardRequest{"bomb", "/solve", nil, make([]byte, 64<<20)})
}

func gzipped(t testing.TB, b []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fixture.Must(w.Write(b))(t)
	fixture.Check(t, w.Close())
	return packed.Bytes()
}

// BenchmarkOneHardRequest reports the peak memory of a new server after one request, and that request's time.
func BenchmarkOneHardRequest(b *testing.B) {
	for _, r := range hardRequests(b) {
		b.Run(r.name, func(b *testing.B) {
			peak := 0.0
			slowest := time.Duration(0)
			measure := func(send func(daemon)) {
				d := candyd(b)
				asked := time.Now()
				send(d)
				slowest = max(slowest, time.Since(asked))
				peak = max(peak, peakMB(b, d.Cmd))
			}
			packed := gzipped(b, r.json)
			for b.Loop() {
				if r.protobuf != nil {
					measure(func(d daemon) { _ = dial(b, d.addr).Invoke(b.Context(), r.method, raw(r.protobuf), new(wire.Message)) })
				}
				for encoding, body := range map[string][]byte{"identity": r.json, "gzip": packed} {
					if r.json == nil {
						break
					}
					measure(func(d daemon) {
						_, _, _ = post(b.Context(), http.DefaultClient, "http://"+d.http+r.method, bytes.NewReader(body), "Content-Encoding", encoding)
					})
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
		})
	}
}

// BenchmarkPostedFile compares what POST /solve adds to an upload with the time of the command.
func BenchmarkPostedFile(b *testing.B) {
	path := generated(b, "--cases", "20500")
	file := fixture.Must(os.ReadFile(path))(b)
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { fixture.Must(io.Copy(io.Discard, r.Body))(b) }))
	defer sink.Close()
	upload := func(url string) func() {
		return func() {
			if code, body, err := post(b.Context(), http.DefaultClient, url, bytes.NewReader(file)); code != http.StatusOK {
				b.Fatal(code, string(body), err)
			}
		}
	}
	s := inTurns(b, upload("http://"+candyd(b).http+"/solve"), upload(sink.URL), newFilter(b, path, "candy", "solve").run)
	b.ReportMetric(float64(len(file))/(1<<20), "MiB")
	b.ReportMetric(1e3*s[0], "ms")
	b.ReportMetric((s[0]-s[1])/s[2], "added-x-time-of-solve")
}

// BenchmarkTextFromPython needs what docs/api.md names for Python. It counts the CPU time
// of both processes, except for their start. Each way has a server of its own.
func BenchmarkTextFromPython(b *testing.B) {
	file := generated(b, "--cases", "200000")
	want := fixture.Must(command("candy", "solve", file).Output())(b)
	stubs := b.TempDir()
	fixture.Check(b, command("sh", "-c", `protoc -I ../../proto --python_out "$0" --grpc_out "$0" --plugin protoc-gen-grpc="$(command -v grpc_python_plugin)" ../../proto/candy/v1/*.proto`, stubs).Run())
	seconds := map[string][]float64{}
	servers := map[string]daemon{"text": candyd(b), "messages": candyd(b)}
	for b.Loop() {
		for way, d := range servers {
			before := cpuSeconds(b, d)
			cmd := command("python3", "testdata/cpu.py", d.addr, file, way)
			cmd.Env = append(os.Environ(), "PYTHONPATH="+stubs)
			answers, spent, _ := bytes.Cut(fixture.Must(cmd.Output())(b), []byte("cpu "))
			var caller float64
			fixture.Must(fmt.Sscan(string(spent), &caller))(b)
			if !bytes.Equal(answers, want) {
				b.Errorf("wrong answers as %s", way)
			}
			seconds[way] = append(seconds[way], caller+cpuSeconds(b, d)-before)
		}
	}
	median := func(way string) float64 { return slices.Sorted(slices.Values(seconds[way]))[len(seconds[way])/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median("text"), "text-s")
	b.ReportMetric(median("text")/median("messages"), "x-CPU-of-messages")
}

func cpuSeconds(t testing.TB, d daemon) (seconds float64) {
	_, value, _ := strings.Cut(page(t, d.metrics, "/metrics"), "\nprocess_cpu_seconds_total ")
	fixture.Must(fmt.Sscan(value, &seconds))(t)
	return seconds
}
