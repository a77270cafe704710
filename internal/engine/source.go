package engine

import (
	"context"
	"sync"
	"sync/atomic"
)

const (
	// minPiece is the least room that a piece counts for. It bounds the number of tiny files in a block.
	minPiece = 1 << 10
	// A case takes memory besides its text, so a block of short cases gets less text. It should
	// have at most about blockCases. The first blocks are sized for the shortest cases there are.
	blockCases   = 8192
	shortestCase = len("1 2\n")
)

// A source divides the inputs among blocks, in order.
type source struct {
	job       *Job
	blockSize int
	caseSize  atomic.Int64 // bytes of text for each case, in the latest block that was framed

	mu                         sync.Mutex
	next                       int       // the input that has not been started
	current                    *stream   // the input that is being divided, or nil
	streams                    []*stream // all that were opened
	frameTicket, deliverTicket ticket    // of the latest block
}

func newSource(job *Job, blockSize int) *source { return &source{job: job, blockSize: blockSize} }

// restart makes one stream the only input that is left. It keeps the estimate that learn has made.
func (s *source) restart(only *stream, blockSize int) {
	s.blockSize = blockSize
	s.next = len(s.job.Inputs)
	s.current = only
	s.frameTicket = ticket{}
	s.deliverTicket = ticket{}
}

// learn notes how many cases a block of some size had.
func (s *source) learn(size, cases int) { s.caseSize.Store(int64(size / max(1, cases))) }

// plan gives a block its pieces and its tickets. The block gets no pieces after
// the end of the last input. plan also reports whether text is left for another block.
func (s *source) plan(ctx context.Context, b *block) (more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b.reset()
	caseSize := max(s.caseSize.Load(), int64(shortestCase))
	room := int(min(blockCases*caseSize, int64(s.blockSize)))
	for room > 0 && s.hasMore() && ctx.Err() == nil {
		room -= s.addPiece(ctx, b, room)
	}
	s.frameTicket = s.frameTicket.next()
	s.deliverTicket = s.deliverTicket.next()
	b.frameTicket = s.frameTicket
	b.deliverTicket = s.deliverTicket
	return s.hasMore(), context.Cause(ctx)
}

func (s *source) hasMore() bool { return s.current != nil || s.next < len(s.job.Inputs) }

// addPiece adds the next piece to a block, and returns how much of the room it used up.
func (s *source) addPiece(ctx context.Context, b *block, room int) (used int) {
	if s.current == nil {
		input := s.job.Inputs[s.next]
		if input.Live && len(b.pieces) > 0 {
			return room // The text that the block already has must not wait for a live input.
		}
		isSmall := input.Size > 0 && input.Size <= int64(s.blockSize/2)
		if isSmall {
			b.pieces = append(b.pieces, piece{input: s.next, isWholeFile: true, isLast: true})
			s.next++
			return max(int(input.Size), minPiece)
		}
		s.current = newStream(ctx, s.job, s.next)
		s.streams = append(s.streams, s.current)
		s.next++
	}

	p := s.current.nextPiece(b, room)
	b.pieces = append(b.pieces, p)
	if p.isLast {
		s.current = nil
	}
	if p.stream.input.Live {
		return room
	}
	return max(p.to-p.from, minPiece)
}

// close closes the streams that a failed job has left open.
func (s *source) close() {
	for _, stream := range s.streams {
		stream.close()
	}
}
