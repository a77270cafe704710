// Package wire converts between the API's protobuf bytes and package candy's types, in
// time and memory that are linear in the length of a message. The generated code is several
// times slower, and a crafted request of 128 KiB makes it allocate gigabytes.
//
// gRPC hands over a [Message] undecoded. [SplitRequest] then reads one of SolveBatch, with [Packed]
// or [Cases] for its two forms, and [Decode] bounds any other request before the generated code reads it.
package wire

import (
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
)

// The API's caps.
const (
	MaxMessage = 4 << 20
	MaxCases   = 16_384
	MaxID      = 64
)

// A Message is a gRPC message as bytes. When it is sent, gRPC frees Data.
// When it is received, the receiver must free Data.
type Message struct {
	Data mem.BufferSlice
}

// Join frees Data, and returns its bytes in one buffer. The caller must free that buffer.
func (m Message) Join() mem.Buffer {
	defer m.Data.Free()
	return m.Data.MaterializeToBuffer(Buffers)
}

// Tracked returns a message to send. It calls sent when gRPC has written or dropped that, perhaps twice.
func Tracked(data []byte, sent func()) *Message {
	for mem.IsBelowBufferPoolingThreshold(cap(data)) { // gRPC does not give such a buffer back.
		data = slices.Grow(data, cap(data)+1<<10)
	}
	// gRPC forgets a buffer if its call is cancelled at the wrong moment.
	runtime.AddCleanup(&data, func(sent func()) { sent() }, sent)
	return &Message{Data: mem.BufferSlice{mem.NewBuffer(&data, onPut(sent))}}
}

// onPut is a mem.BufferPool that only tells when its buffer comes back.
type onPut func()

func (onPut) Get(size int) *[]byte { return new(make([]byte, size)) }
func (f onPut) Put(*[]byte)        { f() }

// Codec passes a *Message through unchanged, and gives other types to protobuf.
// It does not use the codec that is registered as "proto", because an importer may have replaced that.
var Codec encoding.CodecV2 = codec{}

type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) (mem.BufferSlice, error) {
	switch m := v.(type) {
	case *Message:
		return m.Data, nil
	case protoadapt.MessageV1:
		data, err := proto.Marshal(protoadapt.MessageV2Of(m))
		return mem.BufferSlice{mem.SliceBuffer(data)}, err
	}
	return nil, fmt.Errorf("%T is not a protobuf message", v)
}

func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	switch m := v.(type) {
	case *Message:
		data.Ref()
		m.Data = data
		return nil
	case protoadapt.MessageV1:
		if gzipped := (Message{data}); gzipped.IsGzipped() { // It is for an embedder's own service.
			unpacked, err := gzipped.Gunzip(MaxMessage)
			if err != nil {
				return err
			}
			data = unpacked.Data
			defer data.Free()
		}
		return proto.Unmarshal(data.Materialize(), protoadapt.MessageV2Of(m))
	}
	return fmt.Errorf("%T is not a protobuf message", v)
}

// RetryDelay reports whether an error is that of a full server, and how long that asks its caller to wait.
func RetryDelay(err error) (delay time.Duration, full bool) {
	if status.Code(err) != codes.Unavailable {
		return 0, false
	}
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			return info.GetRetryDelay().AsDuration(), true
		}
	}
	return 0, false
}

// Buffers holds whole messages and parts. Unlike gRPC's own pools, it does not clear a buffer before
// reusing it, which costs as much as filling it. Its users must write every byte that they read.
var Buffers mem.BufferPool = new(bufferPool)

// A bufferPool has one pool for each capacity that is a power of two.
type bufferPool [bits.UintSize]sync.Pool

func (p *bufferPool) Get(size int) *[]byte {
	class := bits.Len(uint(max(size, 1) - 1))
	buffer, ok := p[class].Get().(*[]byte)
	if !ok {
		buffer = new(make([]byte, 1<<class))
	}
	*buffer = (*buffer)[:size]
	return buffer
}

// Put also takes a buffer that append has grown.
func (p *bufferPool) Put(buffer *[]byte) { p[bits.Len(uint(cap(*buffer)))-1].Put(buffer) }
