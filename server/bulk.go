package server

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/internal/wire"
)

type bulkService struct {
	candyv1.UnimplementedBulkServiceServer
	s *Server
}

func (b bulkService) CheckBatch(stream candyv1.BulkService_CheckBatchServer) error {
	answer := func(ctx context.Context, number int, request wire.Message) ([]byte, error) {
		response, err := b.s.checkContestant(ctx, request)
		if code := status.Code(err); code == codes.InvalidArgument || code == codes.ResourceExhausted {
			return nil, status.Errorf(code, "request %d: %s", number, status.Convert(err).Message())
		}
		return response, err
	}
	return b.s.answerInOrder(stream, routes[candyv1.BulkService_CheckBatch_FullMethodName], answer)
}

func (s *Server) checkContestant(ctx context.Context, message wire.Message) ([]byte, error) {
	request := new(candyv1.CheckBatchRequest)
	if err := s.decode(message, request); err != nil {
		return nil, err
	}
	if size := len(request.GetId()); size > wire.MaxID {
		return nil, service.Invalid(fmt.Errorf("id has %d bytes, more than %d", size, wire.MaxID))
	}
	check, err := s.service.Check(ctx, request.GetCheck())
	if err != nil {
		return nil, err
	}
	return encode(ctx, &candyv1.CheckBatchResponse{Id: request.GetId(), Check: check})
}
