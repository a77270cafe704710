package server

import (
	"context"
	"fmt"
	"strconv"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/wire"
)

// service is the generated description, with handlers that take requests in package wire's forms.
func (s *Server) service() *grpc.ServiceDesc {
	desc := candyv1.CandyService_ServiceDesc
	solve, batch := desc.Methods[0], desc.Streams[0]
	solve.Handler = func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		var request wire.SolveRequest
		if err := decode(&request); err != nil {
			return nil, err
		}
		return s.solve(ctx, request)
	}
	batch.Handler = func(_ any, stream grpc.ServerStream) error { return s.solveBatch(stream) }
	desc.Methods, desc.Streams = []grpc.MethodDesc{s.unary(desc.ServiceName, s.solveGate, solve)}, []grpc.StreamDesc{batch}
	return &desc
}

func (s *Server) solve(ctx context.Context, request wire.SolveRequest) (*candyv1.SolveResponse, error) {
	if request.Err != nil {
		return nil, status.Error(codes.InvalidArgument, request.Err.Error())
	}
	if request.Fault != nil {
		s.refused.Add(1)
		return nil, refusal(request.Fault)
	}
	workers := s.poolFor(candy.Work(len(request.Circle)))
	w, err := workers.Get(ctx)
	if err != nil {
		return nil, statusOf(ctx)
	}
	defer workers.Put(w)
	end := w.solver.SolveOne(request.Circle, false)
	s.solved.Add(1)
	return &candyv1.SolveResponse{Solution: &candyv1.Solution{Gifts: &end.Gifts, Rounds: &end.Rounds, FinalCandies: &end.Final}}, nil
}

func refusal(fault *candy.Fault) error {
	message, field := fault.Message(wire.ExtendedName), "candies"
	if fault.Child > 0 {
		field = fmt.Sprintf("candies[%d]", fault.Child-1)
	}
	refused, err := status.New(codes.InvalidArgument, message).WithDetails(
		&errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{{Field: field, Description: message}}},
		&errdetails.ErrorInfo{
			Reason:   candyv1.Reason(fault.Reason).String(),
			Domain:   "candy.v1",
			Metadata: map[string]string{"child": strconv.Itoa(fault.Child)},
		})
	if err != nil {
		return err
	}
	return refused.Err()
}
