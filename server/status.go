package server

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/limit"
)

// retryDelay is about how long a caller should wait before it tries a full server again.
const retryDelay = time.Second

var (
	errStopping      = status.Error(codes.Unavailable, "the server is stopping; resend what is unanswered")
	errLargeRequest  = status.Error(codes.ResourceExhausted, "a request may be at most 4 MiB; /solve takes more")
	errLargeResponse = status.Error(codes.ResourceExhausted, "the response would pass 4 MiB; send less at once")
)

// statusOf gives a status to an error of package limit, or to the cause of a context's end.
func statusOf(err error) error {
	if _, full := errors.AsType[limit.FullError](err); full {
		// A stock client waits for just this long. Callers that were refused together must not return together.
		delay := (retryDelay/2 + rand.N(retryDelay)).Round(time.Millisecond)
		retry := &errdetails.RetryInfo{RetryDelay: durationpb.New(delay)}
		return withDetails(codes.Unavailable, err.Error(), retry)
	}
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	return status.FromContextError(err).Err()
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
	if tooMany, ok := errors.AsType[wire.TooManyChildrenError](err); ok {
		s.metrics.refused.Add(1)
		return refusal(tooMany.Fault)
	}
	if err != nil {
		return invalid(err)
	}
	return nil
}

func invalid(err error) error { return status.Error(codes.InvalidArgument, err.Error()) }

// refusal returns the status for a case that its limits refuse.
func refusal(fault *candy.Fault) error {
	message := fault.Message(wire.ExtendedName)
	field := "candies"
	if fault.Child > 0 {
		field = fmt.Sprintf("candies[%d]", fault.Child-1)
	}
	violation := &errdetails.BadRequest_FieldViolation{Field: field, Description: message}
	return withDetails(codes.InvalidArgument, message,
		&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{violation}},
		&errdetails.ErrorInfo{
			Reason:   candyv1.Reason(fault.Reason).String(),
			Domain:   errorDomain,
			Metadata: map[string]string{"child": strconv.Itoa(fault.Child)},
		})
}

const errorDomain = "candy.v1"

// malformed returns the status for a fault that ends an input.
func malformed(fault *judgefile.Error) error {
	return withDetails(codes.InvalidArgument, apiWords.Replace(fault.InWords()), &errdetails.ErrorInfo{
		Reason:   "MALFORMED_INPUT",
		Domain:   errorDomain,
		Metadata: map[string]string{"line": strconv.Itoa(fault.Line), "column": strconv.Itoa(fault.Column)},
	})
}

func withDetails(code codes.Code, message string, details ...protoadapt.MessageV1) error {
	detailed, err := status.New(code, message).WithDetails(details...)
	if err != nil {
		return err
	}
	return detailed.Err()
}
