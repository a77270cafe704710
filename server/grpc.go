package server

import (
	"context"
	"crypto/tls"
	_ "embed"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	_ "google.golang.org/grpc/encoding/gzip" // Callers are told that they may compress requests.
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

const (
	maxHeaderBytes = 16 << 10
	// streamWindow is what a caller may send on one call before the server reads it.
	// That fills a link of 100 Mbit/s with a round trip of 100 ms.
	streamWindow = 2 << 20
	// connWindow holds no call up. Package limit bounds what all the calls together may send.
	connWindow = 1 << 30
	// otherCalls is how many calls a connection may have beside the streams.
	otherCalls = 1000
)

func (s *Server) newGRPC(tlsConfig *tls.Config, extra []grpc.ServerOption) *grpc.Server {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(wire.MaxMessage),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.MaxConcurrentStreams(uint32(min(s.limits.MaxStreams, math.MaxInt32-otherCalls) + otherCalls)),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connWindow),
		grpc.ConnectionTimeout(limit.SilenceTimeout),
		// The answers to pings are an idle caller's signs of life.
		grpc.KeepaliveParams(keepalive.ServerParameters{
			Time:             time.Minute,
			Timeout:          limit.SilenceTimeout - time.Minute,
			MaxConnectionAge: s.maxAge,
		}),
		// Pings that were sent a second apart can arrive together, so no interval is too short.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 1, PermitWithoutStream: true}),
		grpc.RPCDecompressor(wire.LeaveGzipped{}), //nolint:staticcheck // Its successor is for the whole process.
		experimental.BufferPool(wire.Buffers),
		s.guardStreams(),
	}
	if tlsConfig != nil {
		options = append(options, grpc.Creds(loggedTLS{credentials.NewTLS(tlsConfig), &s.log}))
	}
	// gRPC panics if InTapHandle is set twice. We cannot inspect
	// the extra options, so we set ours only if there are none.
	if len(extra) == 0 {
		options = append(options, grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) {
			return ctx, statusOf(connOf(ctx).BeforeCall())
		}))
	}
	options = append(options, extra...)
	// No other codec can carry our messages, so this option comes last.
	return grpc.NewServer(append(options, grpc.ForceServerCodecV2(wire.Codec))...)
}

// Serve answers the connections that l accepts, and closes l. It returns nil
// after Shutdown, and otherwise the error that stopped it.
func (s *Server) Serve(l net.Listener) error { return s.serve(l, s.grpc.Serve) }

func (s *Server) registerOwnServices() {
	s.RegisterService(&candyv1.CandyService_ServiceDesc, candyService{s: s})
	s.RegisterService(&candyv1.JudgeService_ServiceDesc, s.service)
	s.RegisterService(&candyv1.BulkService_ServiceDesc, bulkService{s: s})
	s.RegisterService(&grpc_health_v1.Health_ServiceDesc, healthService{s.health, s})
	options := reflection.ServerOptions{Services: s.grpc, DescriptorResolver: commentedFiles{}}
	s.RegisterService(&reflectionv1.ServerReflection_ServiceDesc, reflection.NewServerV1(options))
	s.RegisterService(&reflectionv1alpha.ServerReflection_ServiceDesc, reflection.NewServer(options))
}

// RegisterService serves a further service on the same port, so a Server can be given to a
// generated Register function. Call it before Serve. The service gets the server's token, logs,
// metrics, health and reflection. Its calls take no turns, and are never told to come back.
func (s *Server) RegisterService(generated *grpc.ServiceDesc, impl any) {
	// The handlers themselves are wrapped. Interceptors would not do,
	// because generated code runs those only after it has received a unary request.
	desc := *generated
	desc.Methods = slices.Clone(desc.Methods)
	desc.Streams = slices.Clone(desc.Streams)
	for i, method := range generated.Methods {
		desc.Methods[i].Handler = s.unaryHandler("/"+desc.ServiceName+"/"+method.MethodName, method.Handler)
	}
	for i, method := range generated.Streams {
		desc.Streams[i].Handler = s.streamHandler("/"+desc.ServiceName+"/"+method.StreamName, method)
	}
	s.grpc.RegisterService(&desc, impl)
	s.metrics.calls.InitializeMetrics(s.grpc)
	s.health.SetServingStatus(desc.ServiceName, serving)
}

// descriptors holds our .proto files with their comments, which generated code leaves out.
//
//go:generate go tool -modfile=../internal/tools/buf.mod buf build .. --as-file-descriptor-set -o descriptors.binpb
//go:embed descriptors.binpb
var descriptors []byte

var ownFiles = sync.OnceValue(func() *protoregistry.Files {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptors, &set); err != nil {
		panic(err)
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		panic(err)
	}
	return files
})

// commentedFiles gives reflection our own files, and otherwise those that the program has linked.
type commentedFiles struct{}

func (commentedFiles) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if file, err := ownFiles().FindFileByPath(path); err == nil {
		return file, nil
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

func (commentedFiles) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if descriptor, err := ownFiles().FindDescriptorByName(name); err == nil {
		return descriptor, nil
	}
	return protoregistry.GlobalFiles.FindDescriptorByName(name)
}
