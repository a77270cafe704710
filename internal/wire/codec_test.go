package wire

import (
	"context"
	"testing"
)

func TestAMessageIsFreedOnceAndNotWhileItWaitsInAQueue(t *testing.T) {
	for _, cancelledFirst := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		freed := 0
		data := Tracked(ctx, []byte("response"), func() { freed++ }).Data
		data.Ref() // for the queue
		data.Ref() // for a write
		if cancelledFirst {
			cancel()
		}
		data.Free()
		cancel() // gRPC ends a call while its response is still queued.
		data.Free()
		early := freed == 1
		data.Free()
		if early != cancelledFirst || freed != 1 {
			t.Errorf("cancelled first: %v; freed early: %v; freed %d times", cancelledFirst, early, freed)
		}
	}
}
