package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/testset"
)

var lanqiao = judgefile.Lookup("lanqiao")

// newTask writes some files in a new current folder, and finds the tests there. Messages go to screen.
func newTask(t *testing.T, screen *strings.Builder, files map[string]string) *solveTask {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	set := testset.Find(t.Context(), []string{"."}, nil)
	t.Cleanup(set.Close)
	con := console.New(screen, false)
	return &solveTask{Tests: set.Tests, Dialect: lanqiao.Dialect(), Solver: engine.NewLocal(2), Console: con}
}

func TestEachMessageFollowsTheAnswersBeforeIt(t *testing.T) {
	const message = "=a,b.in:2:5: child 2 has 3, an odd count\n"
	const reason = "line 2, column 5: child 2 has 3, an odd count"
	for printer, want := range map[printer]string{
		textPrinter{Format: lanqiao}:                  "4\nerror\n" + message + "0\n",
		textPrinter{Format: lanqiao, WithNames: true}: "=a,b.in: 4\n=a,b.in: error\n" + message + "=a,b.in: 0\n",
		jsonPrinter{}: `{"file":"=a,b.in","case":1,"gifts":4,"rounds":2,"final_candies":4}` + "\n" +
			`{"file":"=a,b.in","case":2,"error":"` + reason + `"}` + "\n" + message +
			`{"file":"=a,b.in","case":3,"gifts":0,"rounds":0,"final_candies":6}` + "\n",
		csvPrinter{}: "file,case,gifts,rounds,final_candies,error\n" + `"'=a,b.in",1,4,2,4,` + "\n" +
			`"'=a,b.in",2,,,,"` + reason + `"` + "\n" + message + `"'=a,b.in",3,0,0,6,` + "\n",
	} {
		var screen strings.Builder
		task := newTask(t, &screen, map[string]string{"=a,b.in": "3 2 2 4\n3 2 3 4\n3 6 6 6\n"})
		summary, err := task.print(t.Context(), &screen, printer)
		if err != nil || screen.String() != want || summary != (engine.Summary{Cases: 3, Faults: 1}) {
			t.Errorf("%#v: %+v, %v, and\n%s", printer, summary, err, &screen)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteEndsTheRun(t *testing.T) {
	task := newTask(t, new(strings.Builder), map[string]string{"1.in": "3 2 2 4"})
	if _, err := task.print(t.Context(), fullDisk{}, jsonPrinter{}); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}

func TestADamagedFileIsUnreadableAndNotInvalid(t *testing.T) {
	var b bytes.Buffer
	z, _ := gzip.NewWriterLevel(&b, gzip.NoCompression)
	_, _ = z.Write([]byte("3\n2 2 4\n" + strings.Repeat("3\n2 2 2\n", 5000)))
	_ = z.Close()
	for _, content := range []string{strings.Replace(b.String(), "2 2 4", "2 x 4", 1), b.String()[:1000], ""} {
		var screen strings.Builder
		task := newTask(t, &screen, map[string]string{"1.in.gz": content})
		summary, _ := task.print(t.Context(), new(bytes.Buffer), textPrinter{Format: lanqiao})
		if summary.Unreadable != 1 || summary.Faults != 0 || !strings.Contains(screen.String(), "1.in.gz: a damaged") {
			t.Errorf("got %+v and %q", summary, &screen)
		}
	}
}

func TestOnlyMissingAnswersOfValidTestsAreWritten(t *testing.T) {
	task := newTask(t, new(strings.Builder), map[string]string{
		"1.in": "3 2 2 4\n3 2 2 2\n",
		"2.in": "3 2 2 4\n", "2.out": "kept",
		"3.in": "3 2 2 4\n3 2 3 4\n",
		"4.in": "3 2 2 4\nx\n",
		"5.in": "3 2 3 4\n",
		"6.in": "3 2 2 2\n",
	})
	written, summary, err := task.writeAnswers(t.Context())
	if written != 2 || summary.Faults != 3 || err != nil {
		t.Errorf("wrote %d: %+v, %v", written, summary, err)
	}
	got := ""
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".in") {
			content, _ := os.ReadFile(entry.Name())
			got += entry.Name() + "=" + string(content) + " "
		}
	}
	if want := "1.out=4\n0\n 2.out=kept 6.out=0\n "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
