// Package wire turns the API's protobuf bytes into candy's types and back, in
// time and memory linear in their length. The generated code is several times
// slower, and a crafted request of 128 KiB makes it allocate gigabytes.
package wire

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// The API's caps.
const (
	MaxMessage = 4 << 20
	MaxCases   = 16_384
	MaxID      = 64
)

// A Message is a gRPC message as bytes. Sending it hands Data to gRPC, and
// whoever receives one frees Data.
type Message struct {
	Data mem.BufferSlice
}

// Join returns a received message in one piece, which the caller frees in place of Data.
func (m Message) Join() mem.Buffer {
	defer m.Data.Free()
	return m.Data.MaterializeToBuffer(Buffers)
}

// Buffers holds whole messages. gRPC's own pool has no size between 32 KiB and 1 MiB.
var Buffers = mem.NewTieredBufferPool(4<<10, 16<<10, 64<<10, 208<<10, 512<<10, 1<<20, 2<<20, MaxMessage)

// Codec passes a *Message through as it is, decodes a *SolveRequest, and gives all
// else to protobuf. It leaves refusing to handlers: its own error could only be INTERNAL.
var Codec encoding.CodecV2 = codec{encoding.GetCodecV2(proto.Name)}

type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	if m, ok := v.(*Message); ok {
		return m.Data, nil
	}
	return c.CodecV2.Marshal(v)
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	switch m := v.(type) {
	case *Message:
		data.Ref()
		m.Data = data
	case *SolveRequest:
		buffer := data.MaterializeToBuffer(Buffers)
		defer buffer.Free()
		*m = decodeSolve(buffer.ReadOnlyData())
	default:
		return c.CodecV2.Unmarshal(data, v)
	}
	return nil
}
