//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
)

// Both calls read pipes, so that this test paces them, and can fail the replicas on the way.
func TestTheSDKTakes2GBWhileReplicasFail(t *testing.T) {
	drill(t)
	const times = 100
	file := generated(t, "--cases", "100000")
	text := fixture.Must(os.ReadFile(file))(t)
	answers := bytes.Repeat(fixture.Must(command("candy", "solve", file).Output())(t), times)
	output := fixture.Save(t, "output", append(answers[:len(answers)-1:len(answers)-1], "1\n"...))
	killed, frozen, last := candyd(t), candyd(t), candyd(t)
	servers := strings.Join([]string{killed.addr, frozen.addr, last.addr}, ",")

	var solved, checked bytes.Buffer
	solve := command("sdk", servers)
	solve.Stdout = &solved
	check := command("sdk", servers, output)
	check.Stdout = &checked
	inputs := []io.WriteCloser{fixture.Must(solve.StdinPipe())(t), fixture.Must(check.StdinPipe())(t)}
	started(t, solve)
	started(t, check)
	for i := range times {
		switch i {
		case 20:
			fixture.Check(t, killed.Process.Kill())
		case 40:
			if metric(t, frozen, "candy_cases_solved_total") == 0 {
				t.Error("a replica got no work")
			}
			fixture.Check(t, frozen.Process.Signal(syscall.SIGSTOP))
		}
		fixture.Must(io.MultiWriter(inputs[0], inputs[1]).Write(text))(t)
	}
	peaks := []float64{peakMB(t, solve), peakMB(t, check)}
	t.Logf("%.2f GB took %.0f MB to solve, and %.0f MB to check", float64(len(text))*times/1e9, peaks[0], peaks[1])
	for _, err := range []error{inputs[0].Close(), inputs[1].Close(), solve.Wait(), check.Wait()} {
		fixture.Check(t, err)
	}
	if !bytes.Equal(solved.Bytes(), answers) || slices.Max(peaks) > 128 {
		t.Errorf("got %d of %d bytes, in %v MB", solved.Len(), len(answers), peaks)
	}
	if got := checked.String(); !strings.HasPrefix(got, "VERDICT_WRONG_ANSWER case 10000000 (input line 19999999)") || !strings.HasSuffix(got, "; 1 of 10000000 cases wrong\n") {
		t.Errorf("got %s", got)
	}
}

// BenchmarkPackedFromOtherLanguages needs what docs/api.md names for Python and Node. It counts the caller's CPU time.
func BenchmarkPackedFromOtherLanguages(b *testing.B) {
	c := newClone(b)
	fixture.Check(b, c.shell(`mkdir stubs && protoc -I proto --python_out stubs --grpc_out stubs --plugin protoc-gen-grpc="$(command -v grpc_python_plugin)" proto/candy/v1/*.proto &&
		npm install --silent --no-save --prefix docs/examples @grpc/grpc-js@1 @grpc/proto-loader@0.8`).Run())
	d := candyd(b)
	for name, run := range map[string]string{"py": "PYTHONPATH=stubs:docs/examples python3", "mjs": "node"} {
		b.Run(name, func(b *testing.B) {
			var packed, messages float64
			for b.Loop() {
				script := filepath.Join("internal/e2e/testdata", "packed_cpu."+name)
				fixture.Must(fmt.Sscan(string(fixture.Must(c.shell(run+" "+script+" "+d.addr).Output())(b)), &packed, &messages))(b)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(packed, "packed-s")
			b.ReportMetric(packed/messages, "x-CPU-of-messages")
		})
	}
}
