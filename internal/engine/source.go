package engine

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/candyring/candyring/internal/judgefile"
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
	return max(len(p.text), minPiece)
}

// close closes the streams that a failed job has left open.
func (s *source) close() {
	for _, stream := range s.streams {
		stream.close()
	}
}

// A stream is an input that is read in pieces. Pieces of a plain file are only planned here,
// and are read in parallel. Other pieces must be read in order, so they are read here.
type stream struct {
	input    Input
	index    int
	progress func(bytes int)

	// abandon says that the rest of the input is not needed. It ends a read that is waiting.
	ctx     context.Context //nolint:containedctx // It is the lifetime of the stream.
	abandon context.CancelFunc

	content io.ReadCloser // nil until the first piece
	live    *LiveReader   // the content, if the input is Live
	text    *judgefile.Text

	// If the content is a plain file, the bytes from offset to size are still to be planned.
	file         io.ReaderAt
	offset, size int64

	// A Feed's stream is one part, which is lexed where it lies.
	isPart bool
	part   []byte // what is still to be planned
}

// A PlainFile is a file on disk or in memory, which several workers can read at once.
type PlainFile interface {
	io.ReadSeeker
	io.ReaderAt
}

// NopCloser is io.NopCloser for an Input's file. It keeps the methods which that would hide.
func NopCloser(file PlainFile) io.ReadCloser { return nopCloser{file} }

type nopCloser struct{ PlainFile }

func (nopCloser) Close() error { return nil }

func newStream(ctx context.Context, job *Job, index int) *stream {
	s := &stream{input: job.Inputs[index], index: index, progress: job.reportProgress}
	s.ctx, s.abandon = context.WithCancel(ctx)
	return s
}

// nextPiece returns a piece of at most size bytes.
func (s *stream) nextPiece(b *block, size int) piece {
	p := piece{input: s.index, stream: s}
	if s.isPart {
		p.text = s.part[:min(size, len(s.part))]
		s.part = s.part[len(p.text):]
		p.err = s.ctx.Err()
		p.isLast = len(s.part) == 0 || p.err != nil
		return p
	}
	start := len(b.text)
	b.text = slices.Grow(b.text, size)
	var n int
	switch {
	case s.ctx.Err() != nil:
		p.err = s.ctx.Err()
	case s.offset < s.size:
		n = int(min(int64(size), s.size-s.offset))
		p.isRange = true
		p.offset = s.offset
		s.offset += int64(n)
	default:
		n, p.err = s.read(b.text[start : start+size])
		if s.text != nil {
			p.mark = s.text.Mark()
		}
	}
	b.text = b.text[:start+n]
	p.text = b.text[start:]
	p.isLast = p.err != nil
	if p.err == io.EOF { //nolint:errorlint // An error that only wraps io.EOF is a failure.
		p.err = nil
	}
	return p
}

func (s *stream) open() (io.ReadCloser, error) {
	if !s.input.Live {
		return s.input.Open()
	}
	s.live = NewLiveReader(s.ctx, s.input.Open)
	return s.live, nil
}

// read reads the next text in order. For a live input, it returns whatever is ready.
func (s *stream) read(buffer []byte) (int, error) {
	if s.content == nil {
		content, err := s.open()
		if err != nil {
			return 0, err
		}
		s.content = content
		s.text = judgefile.NewText(&progressReader{content, s.progress})
	}
	total := 0
	for {
		n, err := s.text.Read(buffer[total:])
		total += n
		if err != nil || s.live != nil && !s.live.isReady() {
			return total, err
		}
		if file, ok := s.content.(PlainFile); ok && s.file == nil && s.text.IsRaw() {
			return total, s.planRanges(file)
		}
		if total == len(buffer) {
			return total, nil
		}
	}
}

// planRanges leaves the rest of a plain file to ReadAt. It moves the file's own offset
// to the end, so that reading in order continues there if the file has grown.
func (s *stream) planRanges(file PlainFile) (err error) {
	s.file = file
	s.offset, err = file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	s.size, err = file.Seek(0, io.SeekEnd)
	return err
}

// close may be called more than once.
func (s *stream) close() {
	s.abandon()
	if s.content != nil {
		_ = s.content.Close()
	}
	s.content = nil
	s.text = nil
}

type progressReader struct {
	io.Reader
	progress func(bytes int)
}

func (r *progressReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.progress(n)
	return n, err
}

func (j *Job) reportProgress(bytes int) {
	if j.Progress != nil {
		j.Progress(bytes)
	}
}
