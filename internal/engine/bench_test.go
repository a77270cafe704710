package engine

import (
	"bufio"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
)

func writeRandomCases(t testing.TB, path string, cases int) {
	rng := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for range cases {
		circle := make([]uint16, 3+rng.IntN(97))
		for child := range circle {
			circle[child] = uint16(2 + 2*rng.IntN(500))
		}
		text = judgefile.Formats[0].AppendCase(text, circle)
	}
	fixture.Check(t, os.WriteFile(path, text, 0o666))
}

// BenchmarkSteps takes a file on disk to a file of answers, with one worker, and times each step.
// The serial share is that of the steps that only one worker can do at a time.
func BenchmarkSteps(b *testing.B) {
	const cases = 1_000_000
	path := filepath.Join(b.TempDir(), "1.in")
	writeRandomCases(b, path, cases)
	job := newJob(Input{Open: func() (io.ReadCloser, error) { return os.Open(path) }})
	job.Solver = NewLocal(1)
	job.GiftsOnly = true
	spent := map[string]time.Duration{}
	timed := func(step string, f func()) {
		start := time.Now()
		f()
		spent[step] += time.Since(start)
	}
	var blk block
	for b.Loop() {
		out := fixture.Must(os.Create(path + ".out"))(b)
		source := &source{job: job, blockSize: defaultBlockSize}
		source.learn(defaultBlockSize, 1)
		framing := &framing{job: job, input: -1}
		buffered := bufio.NewWriterSize(out, 128<<10)
		delivery := &delivery{inputs: job.Inputs, handle: func(_ int, event Event) (err error) {
			switch event := event.(type) {
			case *Cases:
				_, err = buffered.Write(event.Text)
			case Flush:
				err = buffered.Flush()
			}
			return err
		}}
		for more := true; more; {
			timed("plan", func() { more = fixture.Must(source.plan(b.Context(), &blk))(b) })
			timed("read", func() { blk.read(job) })
			timed("lex", func() { blk.lex(job) })
			timed("frame", func() { fixture.Check(b, framing.frame(&blk, nil)) })
			blk.releaseText()
			timed("solve-and-print", func() { fixture.Check(b, blk.solve(b.Context(), job)) })
			timed("deliver", func() { fixture.Check(b, delivery.deliver(&blk)) })
		}
		fixture.Check(b, out.Close())
		if framing.summary != (Summary{Cases: cases}) {
			b.Fatalf("got %+v", framing.summary)
		}
	}
	var total time.Duration
	for step, t := range spent {
		b.ReportMetric(float64(t)/float64(b.N*cases), step+"-ns/case")
		total += t
	}
	b.ReportMetric(100*float64(spent["plan"]+spent["frame"]+spent["deliver"])/float64(total), "%-serial")
	b.ReportMetric(0, "ns/op")
}
