package service

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/wire"
)

// ErrLargeResponse is the status of a call whose response would not fit in a message.
var ErrLargeResponse = status.Error(codes.ResourceExhausted,
	"the response would pass 4 MiB; send less at once")

// ErrLargeRequest is the status of a request that does not fit in a message.
var ErrLargeRequest = status.Error(codes.ResourceExhausted,
	"a request may be at most 4 MiB; /solve, SolveFile and the SDK's CheckFile take more")

// Invalid returns the status for a request that is wrong in itself, or nil for nil.
func Invalid(err error) error {
	if tooMany, ok := errors.AsType[wire.TooManyChildrenError](err); ok {
		return Refusal(tooMany.Fault)
	}
	if err == nil {
		return nil
	}
	return status.Error(codes.InvalidArgument, err.Error())
}

// Refusal returns the status for a case that its limits refuse.
func Refusal(fault *candy.Fault) error {
	message := fault.Message(wire.ExtendedName)
	field := "candies"
	if fault.Child > 0 {
		field = fmt.Sprintf("candies[%d]", fault.Child-1)
	}
	violation := &errdetails.BadRequest_FieldViolation{Field: field, Description: message}
	return WithDetails(codes.InvalidArgument, message,
		&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{violation}},
		&errdetails.ErrorInfo{
			Reason:   candyv1.Reason(fault.Reason).String(),
			Domain:   errorDomain,
			Metadata: map[string]string{"child": strconv.Itoa(fault.Child)},
		})
}

const errorDomain = "candy.v1"

// Malformed returns the status for a fault that ends an input.
func Malformed(fault *judgefile.Error) error {
	return WithDetails(codes.InvalidArgument, apiWords.Replace(fault.InWords()), &errdetails.ErrorInfo{
		Reason:   "MALFORMED_INPUT",
		Domain:   errorDomain,
		Metadata: map[string]string{"line": strconv.Itoa(fault.Line), "column": strconv.Itoa(fault.Column)},
	})
}

// WithDetails returns a status that programs can read too.
func WithDetails(code codes.Code, message string, details ...protoadapt.MessageV1) error {
	detailed, err := status.New(code, message).WithDetails(details...)
	if err != nil {
		return err
	}
	return detailed.Err()
}

// apiWords rewords the hints in a fault, which name flags of the command line.
var apiWords = func() *strings.Replacer {
	pairs := []string{judgefile.ExtendedName, wire.ExtendedName}
	for _, format := range judgefile.Formats {
		pairs = append(pairs, format.Flag(), wire.FormatName(format))
	}
	return strings.NewReplacer(pairs...)
}()

// FaultMessages returns the faults of a text as a response has them.
func FaultMessages(faults []*judgefile.Error) (messages []*candyv1.Fault) {
	for _, fault := range faults {
		messages = append(messages, &candyv1.Fault{
			Line:    int32(min(fault.Line, math.MaxInt32)),
			Column:  int32(fault.Column),
			Message: apiWords.Replace(fault.Text),
		})
	}
	return messages
}
