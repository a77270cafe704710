package server

import (
	"context"
	"errors"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/candyring/candyring/internal/wire"
)

// A codec is an encoding of the API's messages.
type codec struct {
	name      string
	marshal   func(proto.Message) ([]byte, error)
	unmarshal func([]byte, proto.Message) error
}

var (
	protobuf  = codec{"proto", proto.Marshal, wire.Decode}
	protoJSON = codec{"json", protojson.Marshal, wire.DecodeJSON}
)

func (c codec) encode(m proto.Message) ([]byte, error) {
	response, err := c.marshal(m)
	if len(response) > wire.MaxMessage {
		return nil, errLargeResponse
	}
	return response, err
}

func (s *Server) decode(c codec, request []byte, m proto.Message) error {
	err := c.unmarshal(request, m)
	if tooMany, ok := errors.AsType[wire.TooManyChildrenError](err); ok {
		s.metrics.refused.Add(1)
		return refusal(tooMany.Fault)
	}
	if err != nil {
		return invalid(err)
	}
	return nil
}

// invoke takes a request that has arrived through its handler, and returns the response.
func (s *Server) invoke(ctx context.Context, c codec, request []byte, handle unaryHandler) ([]byte, error) {
	reply, err := handle(ctx, func(m any) error { return s.decode(c, request, m.(proto.Message)) })
	if err != nil {
		return nil, err
	}
	return c.encode(reply.(proto.Message))
}
