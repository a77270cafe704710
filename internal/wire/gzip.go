package wire

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc/mem"
)

// gzipStart starts every gzip stream. It starts no protobuf message, since there is no wire type 7.
var gzipStart = []byte{0x1f, 0x8b}

// LeaveGzipped is a grpc.Decompressor that leaves a message as it is. gRPC would unpack
// each at once, where nothing can make it wait or stop, and 4 KB can become 4 MiB.
type LeaveGzipped struct{}

// Type implements grpc.Decompressor.
func (LeaveGzipped) Type() string { return "gzip" }

// Do implements grpc.Decompressor.
func (LeaveGzipped) Do(r io.Reader) ([]byte, error) {
	gzipped, err := io.ReadAll(r)
	if err == nil && !bytes.HasPrefix(gzipped, gzipStart) {
		return nil, gzip.ErrHeader
	}
	return gzipped, err
}

// IsGzipped reports whether the message is still gzipped.
func (m Message) IsGzipped() bool {
	return len(m.Data) > 0 && bytes.HasPrefix(m.Data[0].ReadOnlyData(), gzipStart)
}

// ErrTooLarge says that a message unpacks to more than its limit.
var ErrTooLarge = errors.New("the message is too large when it is unpacked")

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// Gunzip returns what a gzipped message holds, if that is at most limit bytes. It does not free m.
func (m Message) Gunzip(limit int) (Message, error) {
	gzipped := m.Data.Reader()
	defer gzipped.Close()
	unpacker := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(unpacker)
	if err := unpacker.Reset(gzipped); err != nil {
		return Message{}, err
	}
	data, err := mem.ReadAll(io.LimitReader(unpacker, int64(limit)+1), Buffers)
	if err == nil && data.Len() > limit {
		err = ErrTooLarge
	}
	if err != nil {
		data.Free()
		return Message{}, err
	}
	return Message{data}, nil
}
