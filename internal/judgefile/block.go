package judgefile

import (
	"bytes"

	"github.com/candyring/candyring/internal/candy"
)

// MaxChunk is the most text that one call of Lex takes, in bytes.
const MaxChunk = maxLine

// A Block holds the numbers of some chunks of text, and the cases that a Framer makes of them.
// The zero value is ready for use. Different goroutines can work on different blocks at the same time.
type Block struct {
	// Batch has every number of the text as its Counts, and the admitted cases as its circles.
	Batch candy.Batch
	// Lines holds the line of each circle's N.
	Lines []int

	bounds   []bound
	faulty   []int
	tokens   []token
	spelling *spelling // of the latest lines

	uncommented  []byte
	vectorOutput vectorOutput
}

// A bound is the place between two lines.
type bound struct {
	text   uint32 // where the next line starts, in the chunk's text
	number uint32 // where the next line's numbers start, in Batch.Counts
}

// A Chunk is some text that has been lexed. It may start and end anywhere in a file. Its head,
// up to its first line ending, and its tail, after its last line ending, are left to the Framer.
type Chunk struct {
	text   []byte
	bounds []bound // line i lies between bounds i and i+1; empty if the text has no line ending
	faulty []int   // the lines that the general lexer refused, in order; they have no numbers

	oneNumberPerLine bool
	isCanonical      bool // see CheckSpelling
}

// Reset empties the block and keeps its memory.
func (b *Block) Reset() {
	b.Batch.Reset()
	b.Lines = b.Lines[:0]
	b.bounds = b.bounds[:0]
	b.faulty = b.faulty[:0]
}

// Lex adds the numbers of some text to the block. It needs no knowledge of the text before it.
// The chunk is valid until the text changes or the block is reset.
func (b *Block) Lex(text []byte) Chunk {
	headSize := lineSize(text)
	if headSize == 0 {
		return Chunk{text: text}
	}
	b.Batch.Counts = reserve(b.Batch.Counts, len(text)/4) // That usually saves growing in steps.
	c := b.lexFrom(text, headSize)
	c.oneNumberPerLine = hasOneNumberPerLine(c.bounds)
	return c
}

// lineSize returns the size of the first line of the text with its ending, or 0 if it has no ending.
func lineSize(text []byte) int {
	end := bytes.IndexAny(text, "\r\n")
	if end < 0 {
		return 0
	}
	return end + endingSize(text[end:])
}

// lexFrom lexes the whole lines from text[start] on. Each line goes to the fastest lexer that takes it.
func (b *Block) lexFrom(text []byte, start int) Chunk {
	firstBound := len(b.bounds)
	firstFaulty := len(b.faulty)
	b.bounds = append(b.bounds, bound{text: uint32(start), number: uint32(len(b.Batch.Counts))})
	fastText := text // for the fast lexers
	hasRemovedComments := false
	for {
		start = b.lexVectors(fastText, start)
		size, isPlain := b.lexPlain(fastText[start:])
		if !isPlain && !hasRemovedComments && hasComment(text[start:]) {
			fastText = b.withoutComments(text, start)
			hasRemovedComments = true
			continue
		}
		if !isPlain {
			size = lineSize(text[start:])
		}
		if size == 0 {
			break
		}
		if !isPlain {
			b.lexGeneral(text[start:start+size], len(b.bounds)-1-firstBound)
		}
		start += size
		b.bounds = append(b.bounds, bound{text: uint32(start), number: uint32(len(b.Batch.Counts))})
	}
	return Chunk{text: text, bounds: b.bounds[firstBound:], faulty: b.faulty[firstFaulty:]}
}

// lexGeneral adds the numbers of a line in any spelling. The Framer works out a faulty line's error again.
func (b *Block) lexGeneral(line []byte, index int) {
	tokens, fault := lex(b.tokens, bytes.TrimRight(line, "\r\n"), 0)
	b.tokens = tokens
	if fault != nil {
		b.faulty = append(b.faulty, index)
		return
	}
	for _, t := range tokens {
		b.Batch.Counts = append(b.Batch.Counts, candy.Narrow(t.value))
	}
}

func hasOneNumberPerLine(bounds []bound) bool {
	first := bounds[0].number
	for i, b := range bounds {
		if b.number != first+uint32(i) {
			return false
		}
	}
	return true
}

// head returns the text up to and including the first line ending.
func (c *Chunk) head() []byte {
	if len(c.bounds) == 0 {
		return nil
	}
	return c.text[:c.bounds[0].text]
}

// tail returns the text after the last line ending.
func (c *Chunk) tail() []byte {
	if len(c.bounds) == 0 {
		return c.text
	}
	return c.text[c.bounds[len(c.bounds)-1].text:]
}

// hasComment reports whether the first line of the text has a #.
func hasComment(text []byte) bool { return bytes.IndexByte(text[:lineSize(text)], '#') >= 0 }

// withoutComments returns a copy of the text that the fast lexers can take. From start on, commas
// stand in the place of each comment, because every spelling allows those at the end of a line.
// A comment that the general lexer might refuse is left for it. The copy is valid until the next call.
func (b *Block) withoutComments(text []byte, start int) []byte {
	b.uncommented = append(b.uncommented[:0], text...)
	for rest := b.uncommented[start:]; ; {
		from := bytes.IndexByte(rest, '#')
		if from < 0 {
			return b.uncommented
		}
		to := from
		for to < len(rest) && rest[to] != '\r' && rest[to] != '\n' {
			to++
		}
		if isSurelyComment(rest[from:to]) {
			from = len(bytes.TrimRight(rest[:from], " \t"))
			for i := from; i < to; i++ {
				rest[i] = ','
			}
		}
		rest = rest[to:]
	}
}

// isSurelyComment takes the rest of a line, from a #. It is true if that is a comment in any place.
func isSurelyComment(rest []byte) bool {
	switch {
	case bytes.IndexByte(rest, 0) >= 0:
		return false
	case bytes.HasPrefix(rest, []byte("# ")):
		return true
	}
	// After a number and a comma, the most texts are taken for a spreadsheet's cell.
	return spreadsheetCell(string(bytes.TrimRight(rest, "\x1a")), false, ",") == ""
}
