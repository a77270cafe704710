package socket

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"
	"time"

	"github.com/candyring/candyring/internal/fixture"
)

func TestALongWriteToASocketShowsItsProgress(t *testing.T) {
	listener := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	var meter Meter
	ours := meter.Wrap(fixture.Must(net.Dial("tcp", listener.Addr().String()))(t))
	defer ours.Close()
	theirs := fixture.Must(listener.Accept())(t)
	text := make([]byte, 64<<20) // A quarter of that is more than the system's buffers hold.
	fixture.Must(rand.NewChaCha8([32]byte{}).Read(text))(t)
	written := make(chan error)
	go func() {
		_, err := ours.Write(text)
		written <- err
	}()

	got := make([]byte, 16<<20)
	fixture.Must(io.ReadFull(theirs, got))(t)
	if moved := meter.Bytes(); moved == 0 || moved >= int64(len(text)) || !bytes.HasPrefix(text, got) {
		t.Errorf("%d bytes have moved", moved)
	}
	fixture.Check(t, theirs.Close())
	select {
	case err := <-written:
		if err == nil {
			t.Error("the write succeeded")
		}
	case <-time.After(time.Minute):
		t.Error("the write never ends")
	}
}
