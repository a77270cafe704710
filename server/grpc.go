package server

import (
	"crypto/tls"
	"math/rand/v2"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	_ "google.golang.org/grpc/encoding/gzip" // Callers may compress requests.
	"google.golang.org/grpc/keepalive"

	"github.com/candyring/candyring/internal/wire"
)

const (
	maxHeaderBytes = 16 << 10
	streamWindow   = 64 << 10
	callsPerConn   = 256

	// A connection is closed if its first request, or the answer to a ping, takes this long.
	silenceTimeout = 10 * time.Second
	pingInterval   = 20 * time.Second
	idleTimeout    = time.Minute
	// At about this age, a connection's caller is asked to open another. Most clients read DNS only then.
	connectionAge = 2 * time.Minute
)

// A blueprint says how to make a gRPC server. Each connection gets a server of its own, because that
// is the only way to ask one caller to reconnect and go on pinging it. After gRPC's own
// MaxConnectionAge the pings stop, and a frozen caller would stay for ever.
type blueprint struct {
	options         []grpc.ServerOption
	hasExtraOptions bool
	// The handlers of these services take the connection as their implementation.
	services []*grpc.ServiceDesc
	// catalogue serves nobody. It lists the services, for reflection and metrics.
	catalogue *grpc.Server
}

func newBlueprint(tlsConfig *tls.Config, guards grpc.ServerOption, extra []grpc.ServerOption) *blueprint {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(wire.MaxMessage),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.MaxConcurrentStreams(callsPerConn),
		// A small window costs little: a pending receive opens it to the whole message.
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(wire.MaxMessage),
		grpc.ConnectionTimeout(silenceTimeout),
		grpc.KeepaliveParams(keepalive.ServerParameters{
			Time:              pingInterval,
			Timeout:           silenceTimeout,
			MaxConnectionIdle: idleTimeout,
		}),
		// The SDK pings every 10 s.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{
			MinTime:             5 * time.Second,
			PermitWithoutStream: true,
		}),
		guards,
	}
	if tlsConfig != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(tlsConfig)))
	}
	options = append(options, extra...)
	// No other codec can carry our messages, so this option comes last.
	options = append(options, grpc.ForceServerCodecV2(wire.Codec))

	// Options that conflict panic here, and not at the first connection.
	catalogue := grpc.NewServer(options...)
	catalogue.Stop()
	return &blueprint{options: options, hasExtraOptions: len(extra) > 0, catalogue: catalogue}
}

// Serve answers the connections that l accepts, and closes l. It returns nil
// after Shutdown, and otherwise the error that stopped it.
func (s *Server) Serve(l net.Listener) error { return s.serveListener(l, s.serveGRPC) }

func (s *Server) serveGRPC(c *conn) {
	server := grpc.NewServer(s.grpc.options...)
	for _, service := range s.grpc.services {
		server.RegisterService(service, c)
	}
	s.running.Go(func() { _ = server.Serve(newSingleListener(c)) })
	// Callers that connected together should not all reconnect together.
	age := connectionAge*9/10 + rand.N(connectionAge/5)
	select {
	case <-time.After(age):
	case <-s.stopping.Done():
	case <-c.caller.Gone.Done():
	}
	server.GracefulStop()
}
