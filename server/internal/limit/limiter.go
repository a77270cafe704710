package limit

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// A Limiter admits requests in the order of their arrival, up to a total size and up to a number.
type Limiter struct {
	semaphore         *semaphore.Weighted
	capacity, minSize int64
	held, waiting     atomic.Int64
}

func newLimiter(capacity int64, requests int) *Limiter {
	return &Limiter{
		semaphore: semaphore.NewWeighted(capacity),
		capacity:  capacity,
		minSize:   capacity / int64(requests),
	}
}

// Acquire waits until there is room for a request. Its error is the cause of ctx's end.
func (l *Limiter) Acquire(ctx context.Context, size int) (release func(), err error) {
	weight := min(max(int64(size), l.minSize), l.capacity)
	l.waiting.Add(1)
	err = l.semaphore.Acquire(ctx, weight)
	l.waiting.Add(-1)
	if err != nil {
		return nil, context.Cause(ctx)
	}
	l.held.Add(1)
	return func() {
		l.held.Add(-1)
		l.semaphore.Release(weight)
	}, nil
}

// Held returns the number of requests that have been admitted, and not released.
func (l *Limiter) Held() int { return int(l.held.Load()) }

// Waiting returns the number of requests that wait for room.
func (l *Limiter) Waiting() int { return int(l.waiting.Load()) }

// A Queue gives out turns at some work. A small request never waits for a large one.
type Queue struct {
	Small, Large *Limiter
	cap          Cap // what a call is told, if it is shed while it waits here
}

func newQueue(reached Cap, largeBytes int64, depth int) *Queue {
	return &Queue{
		Small: newLimiter(int64(depth)*SmallBytes/2, 2*depth),
		Large: newLimiter(largeBytes, depth),
		cap:   reached,
	}
}

// Waiting returns the number of requests that wait for their turn.
func (q *Queue) Waiting() int { return q.Small.Waiting() + q.Large.Waiting() }
