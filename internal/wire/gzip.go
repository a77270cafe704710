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

// LeavePacked is a grpc.Decompressor that leaves a message as it is. gRPC would unpack
// each at once, where nothing can make it wait or stop, and 4 KB can become 4 MiB.
type LeavePacked struct{}

// Type implements grpc.Decompressor.
func (LeavePacked) Type() string { return "gzip" }

// Do implements grpc.Decompressor.
func (LeavePacked) Do(r io.Reader) ([]byte, error) {
	packed, err := io.ReadAll(r)
	if err == nil && !bytes.HasPrefix(packed, gzipStart) {
		return nil, gzip.ErrHeader
	}
	return packed, err
}

// IsPacked reports whether the message is still gzipped.
func (m Message) IsPacked() bool {
	return len(m.Data) > 0 && bytes.HasPrefix(m.Data[0].ReadOnlyData(), gzipStart)
}

// ErrTooLarge says that a message unpacks to more than its limit.
var ErrTooLarge = errors.New("the message is too large when it is unpacked")

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// Unpack returns what a gzipped message holds, if that is at most limit bytes. It does not free m.
func (m Message) Unpack(limit int) (Message, error) {
	packed := m.Data.Reader()
	defer packed.Close()
	unpacker := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(unpacker)
	if err := unpacker.Reset(packed); err != nil {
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
