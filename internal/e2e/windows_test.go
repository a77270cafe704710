//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/candyring/candyring/internal/fixture"
)

// Go's runtime needs this function of Windows, which Wine 8 lacks. The library only forwards to an older one.
const randomLibrary = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

func TestWindowsUnderWine(t *testing.T) {
	if !*drills {
		t.Skip("it needs -drills, Wine and MinGW's linker")
	}
	prefix := t.TempDir()
	inWine := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(name, args...)
		cmd.Env = append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "GOOS=windows", "GOARCH=amd64")
		return cmd
	}
	// One server for the whole test keeps its processes from holding a command's pipes.
	fixture.Check(t, inWine("wineserver", "--persistent").Run())
	t.Cleanup(func() {
		_ = inWine("wineserver", "--kill").Run()
		_ = inWine("wineserver", "--wait").Run()
	})
	fixture.Check(t, inWine("wineboot", "--init").Run())
	system := filepath.Join(prefix, "drive_c/windows/system32")
	exports := filepath.Join(t.TempDir(), "exports.def")
	fixture.Check(t, os.WriteFile(exports, []byte(randomLibrary), 0o666))
	fixture.Check(t, command("x86_64-w64-mingw32-ld", "-shared", "-e", "0", "-o", system+"/bcryptprimitives.dll", exports).Run())
	built := t.TempDir()
	fixture.Check(t, inWine("go", "build", "-o", built, root+"/client/cmd/candy", "./testdata/contestant").Run())

	grows := func(path string) bool {
		before := fixture.Must(os.Stat(path))(t).Size()
		time.Sleep(300 * time.Millisecond)
		return fixture.Must(os.Stat(path))(t).Size() > before
	}
	commands := scriptCommands(t)
	// still FILE fails if some process keeps writing to a file.
	commands["still"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if grows(ts.MkAbs(args[0])) {
			ts.Fatalf("a process is left")
		}
	}
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/windows.txtar"},
		Cmds:  commands,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "BUILT="+built)
			env.Setenv("SEVEN_ZIP", fixture.Must(filepath.Abs(root+"/internal/files/archive/testdata/solid.7z"))(t))
			return nil
		},
	})

	t.Run("a killed grader", func(t *testing.T) {
		ticks := filepath.Join(t.TempDir(), "ticks")
		program := strings.Join([]string{built + "/contestant.exe", "ticks", ticks}, " ")
		cmd := started(t, inWine("wine", built+"/candy.exe", "grade", samples(t, 1), "--time-limit", "1m", "--run", program))
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(ticks); err == nil {
				break
			}
		}
		fixture.Check(t, cmd.Process.Kill())
		_ = cmd.Wait()
		for try := 0; grows(ticks); try++ {
			if try == 30 {
				t.Fatal("the program is left")
			}
		}
	})
}
