package socket

import (
	"io"
	"net"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/candyring/candyring/internal/fixture"
)

// An embedder's listener may give connections like this.
type countingConn struct {
	*net.TCPConn
	writes int
}

func (c *countingConn) Write(p []byte) (int, error) {
	c.writes++
	return c.TCPConn.Write(p)
}

func TestAWrappedSocketKeepsItsWriteAndHoldsLittleUnsent(t *testing.T) {
	listener := fixture.Must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(t)
	defer listener.Close()
	address := fixture.Must(net.ResolveTCPAddr("tcp", listener.Addr().String()))(t)
	wrapped := &countingConn{TCPConn: fixture.Must(net.DialTCP("tcp", nil, address))(t)}
	defer wrapped.Close()

	fixture.Must(new(Meter).Wrap(wrapped).Write([]byte("3")))(t)
	if wrapped.writes != 1 {
		t.Errorf("its own Write was called %d times", wrapped.writes)
	}
	fixture.Check(t, fixture.Must(wrapped.SyscallConn())(t).Control(func(fd uintptr) {
		got, err := unix.GetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT)
		if got != writePiece {
			t.Errorf("the limit on unsent bytes is %d (%v)", got, err)
		}
	}))
}

func TestACallerSeesProgressInWhatTheSystemHolds(t *testing.T) {
	listener := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	var meter Meter
	near := meter.WrapDialled(fixture.Must(net.Dial("tcp", listener.Addr().String()))(t))
	defer near.Close()
	far := fixture.Must(listener.Accept())(t)
	defer far.Close()

	// Nobody reads, so the write ends at its deadline, with the buffers of both ends full.
	fixture.Check(t, near.SetWriteDeadline(time.Now().Add(200*time.Millisecond)))
	written, _ := near.Write(make([]byte, 64<<20))
	before := meter.SignsOfLife()
	fixture.Must(io.CopyN(io.Discard, far, int64(written)))(t)
	if after := meter.SignsOfLife(); after <= before {
		t.Errorf("%d signs of life before %d bytes were read, and %d after", before, written, after)
	}
}
