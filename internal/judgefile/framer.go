package judgefile

import (
	"bytes"
	"slices"
)

const (
	maxLine = 1 << 20 // bytes
	// maxFiller ends a file of endless blank lines or comments. It is in bytes.
	maxFiller = 64 << 20
)

// ExtendedName is how a user of the command line asks for candy.Extended.
const ExtendedName = "--limits extended"

// Options say how to read a file.
type Options struct {
	Dialect
	// AllFaults finds every fault of a refused case, not only the first.
	AllFaults bool
	// Refused is called for each case that the limits refuse.
	Refused func(faults []*Error)
	// Note is called once if the file has titles.
	Note func(*Error)
	// Strict, if set, is called for each difference from the canonical form.
	Strict func(*Error)
}

// A Framer groups the lines of a file into cases. It is the only part of reading
// that must see the text in order. Its results do not depend on where chunks end.
type Framer struct {
	options Options
	strict  *strictness // nil unless options.Strict is set
	block   *Block      // gets the admitted cases

	partial []byte // the start of a line that an earlier chunk did not end
	afterCR bool   // the previous chunk ended with a CR, so an LF may follow
	joined  Block  // for lexing a line that began in an earlier chunk

	line   line
	filler int // bytes since the last line with a number
	titles titles
	file   fileState
	open   openCase
}

// Start prepares the framer for a file. The mark describes the file's byte order mark, as Text.Mark does.
func (f *Framer) Start(options Options, mark string) {
	*f = Framer{
		options: options,
		partial: f.partial[:0],
		joined:  f.joined,
		line:    line{tokens: f.line.tokens},
		open:    openCase{counts: f.open.counts},
	}
	if options.Strict != nil {
		f.strict = &strictness{mark: mark, report: options.Strict, reported: map[string]bool{}}
	}
}

// Trim lets go of all memory but the start of a line and of a case, until the next chunk.
func (f *Framer) Trim() {
	f.block = nil
	f.joined = Block{}
	f.line = line{number: f.line.number}
}

// Frame takes the file's next chunk, which b has lexed. It adds each admitted
// case to b as soon as the case is certain. An error ends the file.
func (f *Framer) Frame(b *Block, c Chunk) error {
	if len(c.text) == 0 {
		return nil
	}
	f.block = b
	head := c.head()
	endsEarlierCRLF := f.afterCR && string(head) == "\n"
	f.afterCR = c.text[len(c.text)-1] == '\r'
	if len(head) > 0 && !endsEarlierCRLF {
		if err := f.takePartial(head); err != nil {
			return err
		}
	}
	if err := f.takeLines(&c); err != nil {
		return err
	}
	return f.extendPartial(c.tail())
}

// Finish ends the file, and may add a last case to b. readErr is why the rest of the file
// could not be read, or nil. Finish returns that error, or a fault in the text, or nil.
func (f *Framer) Finish(b *Block, readErr error) error {
	f.block = b
	if readErr != nil {
		return readErr // A line that the error cut short is dropped, since its last number may be incomplete.
	}
	if len(f.partial) > 0 {
		if err := f.takePartial(nil); err != nil {
			return err
		}
	}
	return f.takeEnd()
}

// takeLines takes the whole lines of a chunk. The fast path takes what it can, and the grammar the rest.
func (f *Framer) takeLines(c *Chunk) error {
	lines := len(c.bounds) - 1
	faulty := c.faulty
	fastFrom := 0
	for i := 0; i < lines; {
		nextFaulty := lines
		if len(faulty) > 0 {
			nextFaulty = faulty[0]
		}
		// Trying the fast path from each line of a blank stretch would search the rest of that stretch every time.
		hasNumbers := c.bounds[i+1].number > c.bounds[i].number
		if i >= fastFrom && hasNumbers && f.canFrameFast(c) {
			end, admitted := f.fastFrame(c, i, nextFaulty)
			if admitted && end > i {
				i = end
				continue
			}
			fastFrom = end
		}
		f.line.set(c, i, f.block.Batch.Counts)
		if i == nextFaulty {
			f.line.faulty = true
			faulty = faulty[1:]
		}
		if err := f.takeLine(); err != nil {
			return err
		}
		i++
	}
	return nil
}

// extendPartial adds text with no line ending to the partial line.
func (f *Framer) extendPartial(text []byte) error {
	f.partial = append(f.partial, text...)
	if len(f.partial) <= maxLine {
		return nil
	}
	number := f.line.number + 1
	if _, fault := lex(nil, f.partial[:maxLine], number); fault != nil {
		return f.takeFault(fault)
	}
	return f.takeFault(position{number, 1}.errorf("the line is longer than %d MiB", maxLine>>20))
}

// takePartial completes the partial line with the head of a chunk, or with nil at the end of the file.
func (f *Framer) takePartial(head []byte) error {
	rest := bytes.TrimRight(head, "\r\n")
	if err := f.extendPartial(rest); err != nil {
		return err
	}
	f.partial = append(f.partial, '\n')
	f.joined.Reset()
	c := f.joined.lexFrom(f.partial, 0)
	f.line.set(&c, 0, f.joined.Batch.Counts)
	f.line.ending = head[len(rest):]
	f.line.faulty = len(c.faulty) > 0
	f.partial = f.partial[:0]
	return f.takeLine()
}

// takeLine passes over a title, a fence, a comment or a blank line, and gives any other line to the grammar.
func (f *Framer) takeLine() error {
	l := &f.line
	if f.strict != nil {
		f.strict.checkLine(l)
	}
	if len(l.numbers) > maxNumbers {
		l.faulty = true // The fast lexers leave this limit to the general one.
	} else if len(l.numbers) > 0 {
		f.filler = 0
		return f.takeNumbers()
	}
	if l.faulty {
		_, fault := lex(nil, l.text, l.number)
		switch {
		case !f.file.begun:
			fault = f.titles.add(l.text, fault)
		case f.file.state != inCounts && fence().Match(l.text):
			fault = nil
		}
		if fault != nil {
			return f.takeFault(fault)
		}
	}
	f.filler += len(l.text) + 1
	if f.filler >= maxFiller {
		return f.takeFault(position{l.number, 1}.errorf("no number in the last %d MiB", maxFiller>>20))
	}
	return nil
}

// A line is the line that the framer is looking at.
type line struct {
	number  int // from 1
	text    []byte
	ending  []byte   // empty at the end of the file
	numbers []uint16 // as candy.Narrow leaves them; the tokens have the true values
	faulty  bool
	tokens  []token // empty until they are needed
}

// set moves to the next line of the file, which is line i of a chunk.
func (l *line) set(c *Chunk, i int, counts []uint16) {
	start := c.bounds[i]
	end := c.bounds[i+1]
	whole := c.text[start.text:end.text]
	l.number++
	l.text = bytes.TrimRight(whole, "\r\n")
	l.ending = whole[len(l.text):]
	l.numbers = slices.Clip(counts[start.number:end.number])
	l.faulty = false
	l.tokens = l.tokens[:0]
}

// token returns the line's number i in full. Mostly faults need that, so the line is lexed again on demand.
func (l *line) token(i int) token {
	if len(l.tokens) == 0 {
		l.tokens, _ = lex(l.tokens, l.text, l.number)
	}
	return l.tokens[i]
}

// at returns the position of the line's number i.
func (l *line) at(i int) position {
	if i == 0 && isDigit(rune(l.text[0])) {
		return position{l.number, 1}
	}
	return position{l.number, l.token(i).column}
}
