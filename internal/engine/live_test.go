package engine

import (
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func opener(r io.Reader) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(r), nil }
}

func TestALiveReaderReadsOnlySoFarAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := strings.NewReader(strings.Repeat(" ", 4*maxAhead))
		r := NewLiveReader(t.Context(), opener(source))
		defer r.Close()
		synctest.Wait()
		if read := 4*maxAhead - source.Len(); read != maxAhead {
			t.Errorf("%d bytes were read", read)
		}
	})
}

func TestCloseWaitsForAReadThatReturnsSoon(t *testing.T) {
	for _, readTime := range []time.Duration{closeTime / 2, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			var hasReturned atomic.Bool
			r := NewLiveReader(t.Context(), opener(readerFunc(func([]byte) (int, error) {
				time.Sleep(readTime)
				hasReturned.Store(true)
				return 1, nil
			})))
			synctest.Wait()
			fixture.Check(t, r.Close())
			if hasReturned.Load() != (readTime < closeTime) {
				t.Errorf("a read of %v had returned: %v", readTime, hasReturned.Load())
			}
			time.Sleep(readTime)
		})
	}
}

// The decoder of UTF-16 gives only 4 KiB at a time, and each block is a request to a server.
func TestWhatIsReadyOfALiveInputFillsABlock(t *testing.T) {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Repeat("3 2 2 4\n", 8000))
	job := Job{Inputs: []Input{{Live: true, Open: opener(strings.NewReader(text))}}, Dialect: judgefile.Formats[0].Dialect()}
	blocks := 0
	summary := fixture.Must(job.Run(t.Context(), func(_ int, event Event) error {
		if _, ok := event.(*Cases); ok {
			blocks++
		}
		return nil
	}))(t)
	if summary.Cases != 8000 || blocks > 4 {
		t.Errorf("%d cases came in %d blocks", summary.Cases, blocks)
	}
}
