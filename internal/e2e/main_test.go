//go:build unix

// Package e2e tries the real commands from outside, with real sockets and child processes.
package e2e

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/candyring/candyring/internal/fixture"
)

var drills = flag.Bool("drills", false, "also run what is slow or needs other programs; .ci/run and .ci/drills install those")

var floodArgs = flag.String("flood", "", "be the callers of a flood: its name and the server's two addresses, with commas between them")

const root = "../.."

// bin holds candy, candyd and contestant. It comes first in PATH.
var bin string

func TestMain(m *testing.M) {
	flag.Parse()
	if *floodArgs != "" {
		m.Run()
		return
	}
	err := setUp()
	defer os.RemoveAll(bin)
	if err != nil {
		log.Panicf("building the commands: %v", err)
	}
	m.Run()
}

func setUp() (err error) {
	if bin, err = os.MkdirTemp("", "candy-e2e-"); err != nil {
		return err
	}
	build := []string{"build", "-o", bin}
	if err := command("go", append(build, "./testdata/contestant", "./testdata/sdk")...).Run(); err != nil {
		return err
	}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build = append(build, "-race")
	}
	errs := []error{command("go", append(build, root+"/client/cmd/candy", root+"/server/cmd/candyd")...).Run()}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "CANDY") {
			errs = append(errs, os.Unsetenv(name))
		}
	}
	errs = append(errs, os.Setenv("PATH", bin+":"+os.Getenv("PATH")), os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1"))
	return errors.Join(errs...)
}

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	return cmd
}

// notStarted is above every real exit code.
const notStarted = 256

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return notStarted
	}
	return 0
}

// started starts a process that does not outlive the test.
func started(t testing.TB, cmd *exec.Cmd) *exec.Cmd {
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

type daemon struct {
	*exec.Cmd
	addr, http, metrics string
}

// candyd starts a server on free ports, unless the arguments say otherwise.
func candyd(t testing.TB, args ...string) daemon {
	cmd := exec.Command("candyd", append([]string{"--listen", "127.0.0.1:0", "--http-listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}, args...)...)
	stderr := bufio.NewReader(fixture.Must(cmd.StderrPipe())(t))
	started(t, cmd)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, _ := stderr.ReadString('\n')
	found := regexp.MustCompile(`address=(\S+).* http=(\S+) metrics=(\S+)`).FindStringSubmatch(line)
	if found == nil {
		t.Fatalf("candyd said %q", line)
	}
	go io.Copy(io.Discard, stderr)
	return daemon{cmd, found[1], found[2], found[3]}
}

var portsTried atomic.Int32

// freePort stays below the ports that the system hands out, so that nothing takes it meanwhile.
func freePort() string {
	for {
		port := strconv.Itoa(20_000 + (os.Getpid()*500+int(portsTried.Add(1)))%12_000)
		if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			_ = l.Close()
			return port
		}
	}
}

// generated returns a file of cases.
func generated(t testing.TB, args ...string) string {
	path := filepath.Join(t.TempDir(), "1.in")
	fixture.Check(t, command("candy", append([]string{"gen", "-o", path}, args...)...).Run())
	return path
}

func TestScripts(t *testing.T) {
	// The test cache knows only of the files that this process looks at.
	fixture.Check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if entry != nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		_, _ = os.Stat(path)
		return err
	}))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", os.Getenv("GORACE"))
			env.Setenv("BIN", bin)
			env.Setenv("NOBODY", "127.0.0.1:"+freePort())
			return nil
		},
		Cmds: scriptCommands(t),
	})
}

func scriptCommands(t *testing.T) map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		// exits CODE COMMAND... is exec, held to an exit code.
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if code := exitCode(ts.Exec(args[1], args[2:]...)); fmt.Sprint(code) != args[0] {
				ts.Fatalf("exit %d", code)
			}
		},
		// save FILE TEXT writes a file, with Go's escapes.
		"save": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(fixture.Must(strconv.Unquote(`"`+strings.ReplaceAll(args[1], `"`, `\"`)+`"`))(t)), 0o666))
		},
		// serve ARG... starts candyd, and sets $ADDR.
		"serve": func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv("ADDR", candyd(t, args...).addr) },
		// certificate NAME writes NAME.crt and NAME.key.
		"certificate": func(ts *testscript.TestScript, _ bool, args []string) { writeCertificate(t, ts.MkAbs(args[0])) },
		// untimed FILE compares standard output with a file, but for times, memory and padding.
		"untimed": func(ts *testscript.TestScript, _ bool, args []string) {
			if got, want := untimed(ts.ReadFile("stdout")), untimed(ts.ReadFile(args[0])); got != want {
				ts.Fatalf("got\n%s\nwant\n%s", got, want)
			}
		},
	}
}

func untimed(text string) string {
	text = regexp.MustCompile(`[\d.]+( ms| MB)|(cpu_ms":|memory_kb":|time=")[\d.]+`).ReplaceAllString(text, "$2#$1")
	return string(bytes.TrimSpace(regexp.MustCompile(` +`).ReplaceAll([]byte(text), []byte(" "))))
}
