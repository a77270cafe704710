//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

const sample = "3\n2 2 4\n"

// converse starts candy solve on pipes, and has it answer the sample.
func converse(t *testing.T, args ...string) (cmd *exec.Cmd, in io.WriteCloser, out io.ReadCloser, stderr *bytes.Buffer) {
	cmd = exec.Command("candy", append([]string{"solve"}, args...)...)
	stderr = new(bytes.Buffer)
	in = must(cmd.StdinPipe())
	out = must(cmd.StdoutPipe())
	cmd.Stderr = stderr
	started(t, cmd)
	// The case after it is unfinished.
	must(io.WriteString(in, sample+"3\n2 2"))
	if answer := must(bufio.NewReader(out).ReadString('\n')); answer != "4\n" {
		t.Fatalf("got %q", answer)
	}
	return cmd, in, out, stderr
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	cmd, in, out, stderr := converse(t)
	check(out.Close())
	must(io.WriteString(in, " 2\n"))
	if code := exitCode(cmd.Wait()); code != 141 || stderr.Len() > 0 {
		t.Errorf("exit %d, %q", code, stderr)
	}
}

func TestCtrlCEndsTheRunQuietly(t *testing.T) {
	cmd, _, _, stderr := converse(t)
	check(cmd.Process.Signal(os.Interrupt))
	if code := exitCode(cmd.Wait()); code != 130 || stderr.Len() > 0 {
		t.Errorf("exit %d, %q", code, stderr)
	}
}

func TestOutputToAPipeIsNotReplaced(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	check(syscall.Mkfifo(fifo, 0o600))
	cmd := command("candy", "solve", "-o", fifo)
	cmd.Stdin = strings.NewReader(sample)
	started(t, cmd)
	if got := must(os.ReadFile(fifo)); string(got) != "4\n" || cmd.Wait() != nil || must(os.Stat(fifo)).Mode().IsRegular() {
		t.Errorf("got %q", got)
	}
}

func TestNoChildIsLeftBehind(t *testing.T) {
	for mode, want := range map[string]int{"parent": 0, "waiting-parent": 130} {
		test := generated(t)
		dir := t.TempDir()
		fifo := filepath.Join(dir, "fifo")
		check(syscall.Mkfifo(fifo, 0o600))
		cmd := started(t, command("candy", "grade", test, "--time-limit", "1m", "-o", filepath.Join(dir, "report"), "--run", "contestant "+mode+" "+fifo))
		held := must(os.Open(fifo))
		if want == 130 {
			check(cmd.Process.Signal(os.Interrupt))
		}
		code := exitCode(cmd.Wait())
		// The pipe ends when the child does. Left alone, it would say that it woke.
		if said := must(io.ReadAll(held)); code != want || len(said) > 0 {
			t.Errorf("%s: exit %d, and the child said %q", mode, code, said)
		}
		if files := len(must(os.ReadDir(dir))); want == 130 && files != 1 {
			t.Errorf("an interrupted run left %d files", files-1)
		}
	}
}

func TestMemoryIsTheProgramsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is measured on Linux alone")
	}
	var report struct {
		Contestants []struct {
			Tests []struct {
				KB int `json:"memory_kb"`
			}
		}
	}
	check(json.Unmarshal(must(command("candy", "grade", generated(t), "--format", "json", "--run", "contestant", "--run", "contestant plump").Output()), &report))
	// candy itself takes more than 12 MB.
	lean := report.Contestants[0].Tests[0].KB
	plump := report.Contestants[1].Tests[0].KB
	if lean < 1 || lean > 8<<10 || plump < 70<<10 || plump > 110<<10 {
		t.Errorf("got %d KB and %d KB", lean, plump)
	}
}

func page(addr, path string) string {
	response := must(http.Get("http://" + addr + path))
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func TestASuccessfulRunIsCountedAsOK(t *testing.T) {
	d := candyd(t)
	must(command("candy", "solve", generated(t), "--server", d.addr).Output())
	if metrics := page(d.metrics, "/metrics"); !strings.Contains(metrics, `{grpc_code="OK",grpc_method="SolveBatch",grpc_service="candy.v1.CandyService",grpc_type="bidi_stream"} 1`) {
		t.Errorf("got\n%s", metrics)
	}
}

func TestSIGTERMIsACleanStopThatCallersSurvive(t *testing.T) {
	first := candyd(t)
	cmd, in, out, stderr := converse(t, "--server", first.addr)
	health := page(first.metrics, "/healthz")
	metrics := page(first.metrics, "/metrics")
	if health != "SERVING\n" || !strings.Contains(metrics, "\ncandy_cases_solved_total 1\n") {
		t.Errorf("got %q and\n%s", health, metrics)
	}
	defer must(net.Dial("tcp", first.addr)).Close()
	check(first.Process.Signal(syscall.SIGTERM))
	if code := exitCode(first.Wait()); code != 0 {
		t.Errorf("candyd's exit is %d", code)
	}
	must(io.WriteString(in, " 2\n"))
	check(in.Close())
	candyd(t, "--listen", first.addr)
	if rest := must(io.ReadAll(out)); string(rest) != "0\n" || cmd.Wait() != nil {
		t.Errorf("got %q, %q", rest, stderr)
	}
}

func TestTheSocketOfAKilledServerIsReused(t *testing.T) {
	// t.TempDir can be too long for a socket's name.
	addr := "unix:" + filepath.Join(bin, "candy.sock")
	first := candyd(t, "--listen", addr)
	if code := exitCode(exec.Command("candyd", "--listen", addr).Run()); code != 3 {
		t.Errorf("a second server's exit is %d", code)
	}
	_ = first.Process.Kill()
	_ = first.Wait()
	converse(t, "--server", candyd(t, "--listen", addr).addr)
}
