package engine

import (
	"cmp"
	"errors"

	"github.com/candyring/candyring/internal/judgefile"
)

const (
	// maxMessages bounds the memory of a block that is full of faults. After this
	// many messages, the block's events so far are delivered before framing goes on.
	maxMessages = 2048
	// maxDamageSearch is how many bytes are read past a fault, to reach a checksum.
	maxDamageSearch = 64 << 20
)

// framing turns lexed blocks into events. Only the worker whose turn it is may use it.
type framing struct {
	job     *Job
	summary Summary
	// hasMoreParts means that the end of a stream is not the end of its input.
	hasMoreParts bool

	// The current input.
	input    int
	framer   judgefile.Framer
	number   int   // of its last case that has an event
	fault    error // in its text; this ends the input, unless damage is found
	searched int   // bytes read after the fault
	ended    bool

	// The current block.
	block      *block
	announced  int // cases of its batch that have an event
	messages   int
	deliver    func() error
	deliverErr error
}

// frame adds a block's events to its entries. It calls deliver if they become too many.
func (f *framing) frame(b *block, deliver func() error) error {
	f.block = b
	f.announced = 0
	f.messages = 0
	f.deliver = deliver
	for i := range b.pieces {
		p := &b.pieces[i]
		if p.input != f.input {
			f.startInput(p)
		}
		if !f.ended {
			f.framePiece(p)
		}
		if p.stream != nil && f.ended {
			p.stream.abandon()
		}
		if p.stream != nil && p.isLast {
			p.stream.close()
		}
	}
	f.addCases()
	return f.deliverErr
}

// trim keeps no block alive while the job waits.
func (f *framing) trim() {
	f.block = nil
	f.deliver = nil
	f.framer.Trim()
}

func (f *framing) startInput(p *piece) {
	f.input = p.input
	f.number = 0
	f.fault = nil
	f.searched = 0
	f.ended = false
	options := judgefile.Options{
		Dialect:   f.job.Dialect,
		AllFaults: f.job.AllFaults,
		Refused:   f.addRefused,
		Note:      f.addNote,
	}
	if f.job.Strict {
		options.Strict = f.addNonCanonical
	}
	f.framer.Start(options, p.mark)
}

func (f *framing) framePiece(p *piece) {
	if f.fault == nil {
		f.fault = f.framer.Frame(&f.block.cases, p.chunk)
	} else {
		f.searched += len(p.text)
	}
	input := f.job.Inputs[p.input]
	searchesForDamage := input.Checksummed && !input.Live
	atEnd := p.isLast && !f.hasMoreParts || p.err != nil
	switch {
	case f.fault == nil && atEnd:
		f.end(f.framer.Finish(&f.block.cases, p.err))
	case f.fault == nil:
	case !searchesForDamage:
		f.end(f.fault)
	case atEnd || f.searched >= maxDamageSearch:
		f.end(cmp.Or(p.err, f.fault))
	}
}

func (f *framing) end(err error) {
	if _, inText := errors.AsType[*judgefile.Error](err); inText {
		f.summary.Faults++
	} else if err != nil {
		f.summary.Unreadable++
	}
	f.ended = true
	f.addCases()
	f.addEntry(End{Err: err})
}

// addCases adds an event for the cases that the framer has admitted since the last event.
func (f *framing) addCases() {
	batch := &f.block.cases.Batch
	if batch.Len() == f.announced {
		return
	}
	cases := &Cases{First: f.number + 1, batch: batch, from: f.announced, to: batch.Len()}
	f.addEntry(cases)
	f.announced = batch.Len()
	f.number += cases.Len()
	f.summary.Cases += cases.Len()
}

func (f *framing) addRefused(faults []*judgefile.Error) {
	f.addCases()
	f.number++
	f.summary.Cases++
	f.summary.Faults += len(faults)
	f.addEntry(Refused{Number: f.number, Faults: faults})
	f.countMessages(len(faults))
}

func (f *framing) addNonCanonical(message *judgefile.Error) {
	f.summary.Faults++
	f.addNote(message)
}

func (f *framing) addNote(message *judgefile.Error) {
	f.addCases()
	f.addEntry(Note{Message: message})
	f.countMessages(1)
}

func (f *framing) addEntry(event Event) {
	f.block.entries = append(f.block.entries, entry{f.input, event})
}

func (f *framing) countMessages(n int) {
	f.messages += n
	if f.messages < maxMessages {
		return
	}
	if f.deliverErr == nil {
		f.deliverErr = f.deliver()
	}
	f.block.dropEvents()
	f.announced = 0
	f.messages = 0
}
