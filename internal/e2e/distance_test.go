//go:build unix

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
)

// A link has a delay and a bandwidth, in each direction. It models neither slow start nor loss.
type link struct {
	roundTrip time.Duration
	megabits  int
}

// to returns an address that leads to a target over the link.
func (l link) to(t testing.TB, target string) string {
	return relay(t, target, l.carry)
}

func (l link) carry(to, from net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 1024)
	go func() {
		defer close(inFlight)
		var free time.Time
		buffer := make([]byte, 64<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			if now := time.Now(); free.Before(now) {
				free = now
			}
			free = free.Add(time.Duration(n) * 8 * time.Microsecond / time.Duration(l.megabits))
			inFlight <- packet{bytes.Clone(buffer[:n]), free.Add(l.roundTrip / 2)}
		}
	}()
	defer to.Close()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data)
	}
}

// BenchmarkDistance sends 3 s worth of a file, and reports the share of the link that each kind of caller fills.
func BenchmarkDistance(b *testing.B) {
	d := candyd(b)
	piece := fixture.Must(os.ReadFile(generated(b, "--cases", "1000")))(b)
	repeated := func(pieces int) io.Reader {
		readers := make([]io.Reader, pieces)
		for i := range readers {
			readers[i] = bytes.NewReader(piece)
		}
		return io.MultiReader(readers...)
	}
	overHTTP := func(version int) func(link, int) {
		return func(l link, pieces int) {
			client := httpClient(b, version, nil)
			client.Transport.(*http.Transport).HTTP2 = nil // Go's own window for the answers, and not a flood's.
			if code, _, err := post(b.Context(), client, "http://"+l.to(b, d.http)+"/solve", repeated(pieces)); code != http.StatusOK {
				b.Fatal(code, err)
			}
		}
	}
	solveFile := func(l link, pieces int) {
		stream := fixture.Must(candyv1.NewBulkServiceClient(stockDial(b, l.to(b, d.addr))).SolveFile(b.Context()))(b)
		go func() {
			for range pieces {
				_ = stream.Send(&candyv1.SolveFileRequest{Data: piece})
			}
			_ = stream.CloseSend()
		}()
		for answers := 0; answers < 1000*pieces; {
			answers += strings.Count(fixture.Must(stream.Recv())(b).GetOutput(), "\n")
		}
		if _, err := stream.Recv(); err != io.EOF { //nolint:errorlint // gRPC returns it as it is.
			b.Fatal(err)
		}
	}
	// The command line packs its cases, in about half the bytes of their text.
	packed := func(l link, pieces int) {
		counts := len(bytes.Fields(piece)) - 1000
		cmd := command("candy", "solve", "--server", l.to(b, d.addr))
		cmd.Stdin = repeated(pieces * len(piece) / (2*counts + 1000))
		fixture.Must(cmd.Output())(b)
	}
	for _, l := range []link{{10 * time.Millisecond, 500}, {100 * time.Millisecond, 100}} {
		for name, call := range map[string]func(link, int){"packed": packed, "SolveFile": solveFile, "HTTP1": overHTTP(1), "HTTP2": overHTTP(2)} {
			b.Run(fmt.Sprintf("%v-%dMbit/%s", l.roundTrip, l.megabits, name), func(b *testing.B) {
				pieces := 3 * l.megabits * 1e6 / 8 / len(piece)
				b.ReportMetric(3/inTurns(b, func() { call(l, pieces) })[0], "of-link")
			})
		}
	}
}
