package socket

import (
	"io"
	"net"
	"slices"
	"sync/atomic"
)

// writePiece is the most bytes that are written at once, so that a long write shows its progress.
const writePiece = 32 << 10

// A Meter counts the bytes that a connection moves. Both ends judge the other by that.
type Meter struct {
	read, written atomic.Int64
	queued        func() int64 // written bytes that the system still holds; nil if that is not asked
}

// Bytes returns how many bytes have moved, in either direction.
func (m *Meter) Bytes() int64 { return m.read.Load() + m.written.Load() }

// SignsOfLife returns a count that grows for as long as the other end is there.
// A small write, such as a ping, proves nothing: the system takes it even for a frozen process.
func (m *Meter) SignsOfLife() int64 {
	sent := m.written.Load()
	if m.queued != nil {
		sent -= m.queued()
	}
	return m.read.Load() + sent/(8<<10)
}

// Read reads from r, and counts the bytes.
func (m *Meter) Read(r io.Reader, p []byte) (int, error) {
	n, err := r.Read(p)
	m.read.Add(int64(n))
	return n, err
}

// Write writes to w, and counts the bytes.
func (m *Meter) Write(w io.Writer, p []byte) (total int, err error) {
	for piece := range slices.Chunk(p, writePiece) {
		n, err := w.Write(piece)
		m.written.Add(int64(n))
		total += n
		if err != nil {
			return total, err
		}
	}
	return total, nil
}

// Wrap returns a server's connection whose bytes are counted.
func (m *Meter) Wrap(c net.Conn) net.Conn { return withSocket(meteredConn{c, m}, false) }

// WrapDialled is Wrap for a caller. That sends far more, and has so few connections
// that it can ask the system how far each has got. So the system may hold more for it.
func (m *Meter) WrapDialled(c net.Conn) net.Conn { return withSocket(meteredConn{c, m}, true) }

type meteredConn struct {
	net.Conn
	meter *Meter
}

func (c meteredConn) Read(p []byte) (int, error)  { return c.meter.Read(c.Conn, p) }
func (c meteredConn) Write(p []byte) (int, error) { return c.meter.Write(c.Conn, p) }
