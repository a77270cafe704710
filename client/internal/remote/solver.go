package remote

import (
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/wire"
)

// A request ends when it has this much candy.Work, or this many cases. Of the
// contest's cases that is about 480 KB, beside which the cost of a call is small.
const (
	RequestWork  = 2 * wire.PartWork
	RequestCases = wire.MaxCases
)

const (
	// Each replica gets a request to work on, and one that waits. The spare ones fill a long link.
	requestsEach  = 2
	spareRequests = 4
	// findTime is how long a solver waits for a first connection, before it counts the replicas.
	findTime = time.Second
)

// A solver makes one call of SolveBatch for each request. So the balancer can give
// each to the replica with the least to do, and an idle caller holds nothing of a server's.
type solver struct {
	conn   *Conn
	limits candy.Limits
}

// Solver returns the solver that calls the servers, for circles within some limits.
func (c *Conn) Solver(limits candy.Limits) engine.Solver { return solver{c, limits} }

// Concurrency waits for the first connection, because only then is a name's number of addresses known.
// Requests that were made earlier would also all go to the one replica that was connected first.
func (s solver) Concurrency(ctx context.Context) int {
	s.conn.finding.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, findTime)
		defer cancel()
		s.conn.grpc.Connect()
		s.conn.grpc.WaitForStateChange(ctx, connectivity.Idle)
		s.conn.grpc.WaitForStateChange(ctx, connectivity.Connecting)
	})
	return requestsEach*max(1, int(s.conn.replicas.Load())) + spareRequests
}

// BlockSize is the text of the contest's cases that nearly fills a request.
func (solver) BlockSize() int { return 900 << 10 }

// Solve makes several requests of a large batch.
func (s solver) Solve(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	parts := batch.Split(RequestWork, RequestCases)
	if len(parts) == 1 {
		return s.solvePart(ctx, batch, giftsOnly, solutions)
	}
	requests, ctx := errgroup.WithContext(ctx)
	for _, part := range parts {
		requests.Go(func() error {
			return s.solvePart(ctx, &part.Batch, giftsOnly, solutions[part.From:part.To])
		})
	}
	return requests.Wait()
}

func (s solver) solvePart(
	ctx context.Context, batch *candy.Batch, giftsOnly bool, solutions []candy.Solution,
) error {
	request := wire.PackRequest(batch, s.limits, giftsOnly)
	defer request.Free()
	var response wire.Message
	err := s.conn.retry(ctx, func(ctx context.Context) error { return s.call(ctx, request, &response) })
	if err != nil {
		return err
	}
	encoded := response.Join()
	defer encoded.Free()
	err = wire.UnpackResponse(encoded.ReadOnlyData(), giftsOnly, solutions)
	switch {
	case errors.Is(err, wire.ErrNotPacked):
		return status.Error(codes.FailedPrecondition, err.Error())
	case err != nil:
		return badResponse(err)
	}
	return nil
}

// call half-closes with its request, so the response and the status come in one round trip.
func (s solver) call(ctx context.Context, request mem.Buffer, response *wire.Message) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	desc := &candyv1.CandyService_ServiceDesc.Streams[0]
	stream, err := s.conn.grpc.NewStream(ctx, desc, candyv1.CandyService_SolveBatch_FullMethodName)
	if err != nil {
		return err
	}
	s.conn.reached.Store(true)
	request.Ref() // gRPC frees the request, but it may be needed again.
	err = stream.SendMsg(&wire.Message{Data: mem.BufferSlice{request}})
	if err != nil && !errors.Is(err, io.EOF) { // After io.EOF, RecvMsg has the status.
		return err
	}
	_ = stream.CloseSend()
	err = stream.RecvMsg(response)
	if errors.Is(err, io.EOF) {
		return status.Error(codes.Unavailable, "the server ended the stream early")
	}
	if err == nil {
		// The answer is ours whatever the status is. We wait for that only so that the server logs OK.
		_ = stream.RecvMsg(new(wire.Message))
	}
	return err
}
