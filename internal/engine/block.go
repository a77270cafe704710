package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// A block is the unit of work: some text from one or more inputs, and all that is made of that text.
type block struct {
	pieces                     []piece
	frameTicket, deliverTicket ticket

	text      []byte       // memory for the pieces; nil once the block is framed
	wholeFile bytes.Buffer // before it is decoded
	cases     judgefile.Block
	toppedUp  candy.Batch // the cases as a solver takes them, if they may have odd counts
	entries   []entry
	solutions []candy.Solution
	printed   []byte
}

// A piece is the part of one input that is in a block.
type piece struct {
	input  int
	stream *stream // nil for a whole file

	// The worker reads a whole file or a range. Any other piece has already been read.
	isWholeFile bool
	isRange     bool
	offset      int64 // of a range, in its file

	text   []byte // usually in the block's memory
	mark   string // the input's byte order mark, in its first piece
	isLast bool
	err    error // why the input could not be read past this piece
	chunk  judgefile.Chunk
}

// An entry is an event that waits for delivery.
type entry struct {
	input int
	event Event
}

// blocks saves a server from growing new blocks for each request.
var blocks = sync.Pool{New: func() any { return new(block) }}

// texts holds the memory for text. A block needs that only until it is framed, so the
// many blocks that wait for servers can share a few buffers, which stay in the cache.
var texts = sync.Pool{New: func() any { return new([]byte) }}

func (b *block) textSize() (size int) {
	for _, p := range b.pieces {
		size += len(p.text)
	}
	return size
}

func (b *block) releaseText() {
	if b.text != nil {
		texts.Put(new(b.text))
		b.text = nil
	}
}

// free gives the block's memory to a later job, and keeps nothing of this job alive.
func (b *block) free() {
	b.releaseText()
	clear(b.pieces[:cap(b.pieces)])
	clear(b.entries[:cap(b.entries)])
	blocks.Put(b)
}

// reset empties the block and keeps its memory.
func (b *block) reset() {
	b.pieces = b.pieces[:0]
	b.text = (*texts.Get().(*[]byte))[:0]
	b.cases.Reset()
	b.dropEvents()
}

// dropEvents forgets the cases and events so far, but keeps the text and its numbers.
func (b *block) dropEvents() {
	b.cases.Batch.Spans = b.cases.Batch.Spans[:0]
	b.cases.Lines = b.cases.Lines[:0]
	b.entries = b.entries[:0]
	b.printed = b.printed[:0]
}

func (b *block) read(job *Job) {
	for i := range b.pieces {
		p := &b.pieces[i]
		switch {
		case p.isRange:
			job.reportProgress(p.readRange())
		case p.isWholeFile:
			job.reportProgress(b.readWholeFile(p, job.Inputs[p.input]))
		}
	}
}

func (p *piece) readRange() int {
	n, err := p.stream.file.ReadAt(p.text, p.offset)
	if n < len(p.text) {
		p.text = p.text[:n]
		p.err = err
	}
	if errors.Is(p.err, io.EOF) {
		p.err = errChanged(p.stream.input)
	}
	return n
}

func (b *block) readWholeFile(p *piece, input Input) int {
	content, err := input.Open()
	if err != nil {
		p.err = err
		return 0
	}
	defer content.Close()
	// Decoding can make a file half as large again, and the result must fit in a chunk.
	const limit = judgefile.MaxChunk / 2
	b.wholeFile.Reset()
	n, err := b.wholeFile.ReadFrom(io.LimitReader(content, limit))
	p.err = err
	if n == limit {
		p.err = errChanged(input)
	}
	start := len(b.text)
	b.text, p.mark = judgefile.AppendText(b.text, b.wholeFile.Bytes())
	p.text = b.text[start:]
	return int(n)
}

func errChanged(input Input) error {
	return fmt.Errorf("%s: its size changed while it was being read", input.Name)
}

func (b *block) lex(job *Job) {
	for i := range b.pieces {
		p := &b.pieces[i]
		p.chunk = b.cases.Lex(p.text)
		if job.Strict {
			b.cases.CheckSpelling(&p.chunk)
		}
	}
}

// solve solves and prints the block's cases, and fills in its Cases events.
func (b *block) solve(ctx context.Context, job *Job) error {
	batch := &b.cases.Batch
	if job.Solver != nil && batch.Len() > 0 {
		if job.Dialect.Limits.OddCounts {
			b.toppedUp.SetToppedUp(batch)
			batch = &b.toppedUp
		}
		b.solutions = slices.Grow(b.solutions[:0], batch.Len())[:batch.Len()]
		if err := job.Solver.Solve(ctx, batch, job.GiftsOnly, b.solutions); err != nil {
			return err
		}
	}
	for _, e := range b.entries {
		cases, ok := e.event.(*Cases)
		if !ok {
			continue
		}
		cases.Lines = b.cases.Lines[cases.from:cases.to]
		if job.Solver != nil {
			cases.Solutions = b.solutions[cases.from:cases.to]
		}
		if job.Print != nil {
			start := len(b.printed)
			b.printed = job.Print(b.printed, e.input, cases)
			cases.Text = b.printed[start:]
		}
	}
	return nil
}
