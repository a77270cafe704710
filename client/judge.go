package client

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
)

// JudgeService returns the judge's calls, on the client's connections and with its token and retries.
// A local client gives the same responses and statuses, and ignores the options of a call.
func (c *Client) JudgeService() candyv1.JudgeServiceClient {
	return candyv1.NewJudgeServiceClient(judgeConn{client: c})
}

// A judgeConn carries the calls of the generated client.
type judgeConn struct {
	grpc.ClientConnInterface // nil, since the judge has no streams
	client                   *Client
}

func (j judgeConn) Invoke(
	ctx context.Context, method string, request, response any, options ...grpc.CallOption,
) error {
	// gRPC would call this failure INTERNAL, which we could not tell from a stream that a proxy has cut.
	encoded, err := proto.Marshal(request.(proto.Message))
	if err != nil {
		return service.Invalid(fmt.Errorf("%w; send other bytes as raw_output, or to SolveFile or CheckFile", err))
	}
	if len(encoded) > wire.MaxMessage {
		return service.ErrLargeRequest
	}
	ctx, cancel := j.client.untilClosed(ctx)
	defer cancel(nil)
	if j.client.servers != nil {
		return j.client.servers.Invoke(ctx, method, request, response, options...)
	}
	return invokeLocal(ctx, j.client.local, path.Base(method), encoded, response.(proto.Message))
}

// invokeLocal decodes the request as a server does, so that it meets the same limits.
func invokeLocal(
	ctx context.Context, local *service.Service, method string, request []byte, response proto.Message,
) error {
	methods := candyv1.JudgeService_ServiceDesc.Methods
	i := slices.IndexFunc(methods, func(m grpc.MethodDesc) bool { return m.MethodName == method })
	decode := func(m any) error { return service.Invalid(wire.Decode(request, m.(proto.Message))) }
	reply, err := methods[i].Handler(local, ctx, decode, nil)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	if proto.Size(reply.(proto.Message)) > wire.MaxMessage {
		return service.ErrLargeResponse
	}
	proto.Merge(response, reply.(proto.Message))
	return nil
}
