package server

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

// retryDelay is about how long a caller should wait before it tries a full server again.
const retryDelay = time.Second

var errStopping = status.Error(codes.Unavailable, "the server is stopping; resend what is unanswered")

// statusOf gives a status to an error of package limit, or to the cause of a context's end.
func statusOf(err error) error {
	if _, full := errors.AsType[limit.FullError](err); full {
		// A stock client waits for just this long. Callers that were refused together must not return together.
		delay := (retryDelay/2 + rand.N(retryDelay)).Round(time.Millisecond)
		retry := &errdetails.RetryInfo{RetryDelay: durationpb.New(delay)}
		return service.WithDetails(codes.Unavailable, err.Error(), retry)
	}
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	return status.FromContextError(err).Err()
}

// isRefusal reports whether an error tells the caller to come back.
func isRefusal(err error) bool {
	_, isFull := wire.RetryDelay(err)
	return isFull
}

// pushback returns the header that tells a stock client when to try again, or nil if the server is not full.
func pushback(err error) metadata.MD {
	delay, isFull := wire.RetryDelay(err)
	if !isFull {
		return nil
	}
	return metadata.Pairs("grpc-retry-pushback-ms", strconv.FormatInt(delay.Milliseconds(), 10))
}

// reportRefusal counts a refusal, and warns of it.
func (s *Server) reportRefusal(err limit.FullError) {
	s.metrics.refusals.WithLabelValues(string(err.Cap)).Inc()
	s.log.refusals.Do(func() {
		// Shedding must not wait for a log that is slow to be read.
		s.log.writing.Go(func() {
			s.log.logger.Warn("turning callers away", "limit", err.Cap, "reason", err.Reason)
		})
	})
}

// refuseRequest gives a status to an error in decoding a request, or returns nil for nil.
func (s *Server) refuseRequest(err error) error {
	if _, isCase := errors.AsType[wire.TooManyChildrenError](err); isCase {
		s.metrics.refused.Add(1)
	}
	return service.Invalid(err)
}
