package remote

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// patience is how long to keep trying while no answer comes.
type patience struct {
	first time.Duration // until a server has been reached: the address or the certificates may be wrong
	later time.Duration // after that: long enough for a restart, or for a full server to drop an idle caller
}

var defaultPatience = patience{first: 3 * time.Second, later: 20 * time.Second}

const (
	// Finding out that a replica is frozen can use up most of the patience by itself.
	minAttempts = 4
	maxAttempts = 100
	maxPause    = time.Second
)

var errSilent = status.Error(codes.Unavailable, "the server is connected, but does not answer")

// An attempt is one call. It tells heard of each answer.
type attempt func(ctx context.Context, heard func()) error

// once gives up on a silent server. Keepalive cannot, when a proxy answers the pings.
func (c *Conn) once(ctx context.Context, try attempt) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.patience.later, func() { cancel(errSilent) })
	defer silence.Stop()
	err := try(ctx, func() {
		c.answered.Store(new(time.Now()))
		silence.Reset(c.patience.later)
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case status.Code(err) == codes.DeadlineExceeded: // The server's clock got there first.
		return context.DeadlineExceeded
	}
	return err
}

// retry calls try until it succeeds, fails in a way that trying again cannot cure, or runs out of patience.
func (c *Conn) retry(ctx context.Context, try attempt) error {
	since, pause := time.Now(), 20*time.Millisecond
	for n := 1; ; n++ {
		err := c.once(ctx, try)
		if !curable(err) {
			return err
		}
		if answered := c.answered.Load(); answered != nil && answered.After(since) {
			since = *answered
		}
		patience := c.patience.first
		if c.reached.Load() {
			patience = c.patience.later
		}
		if n >= maxAttempts || n >= minAttempts && time.Since(since) >= patience {
			return fmt.Errorf("gave up after %d attempts: %w", n, err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		pause = min(2*pause, maxPause)
	}
}

func curable(err error) bool {
	s := status.Convert(err)
	// A proxy that loses its server cuts the stream short, which gRPC reports under other codes.
	cut := []string{"stream terminated by RST_STREAM", "server closed the stream without sending trailers", "unexpected EOF"}
	return s.Code() == codes.Unavailable || slices.ContainsFunc(cut, func(start string) bool { return strings.HasPrefix(s.Message(), start) })
}
