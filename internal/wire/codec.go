// Package wire converts between the API's protobuf bytes and package candy's types, in
// time and memory that are linear in the length of a message. The generated code is several
// times slower, and a crafted request of 128 KiB makes it allocate gigabytes.
//
// gRPC hands over a [Message] undecoded. [SplitRequest] and [Cases] then read one of
// SolveBatch, and [Decode] bounds any other request before the generated code reads it.
package wire

import (
	"fmt"
	"runtime"
	"slices"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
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
		if packed := (Message{data}); packed.IsPacked() { // It is for an embedder's own service.
			unpacked, err := packed.Unpack(MaxMessage)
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
