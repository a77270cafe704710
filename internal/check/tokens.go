package check

import (
	"bufio"
	"hash"
	"hash/fnv"
	"io"
	"strings"
)

// maxKept is how many bytes are kept of one token, and of the start of an output.
// It is more than any answer holds, and more than any message shows.
const maxKept = 200

// maxLine is how many bytes are kept of a line. It is more than escape.QuoteLine shows.
const maxLine = 500

const ctrlZ = 0x1a

// An Output summarises what a contestant printed.
type Output struct {
	// Start holds the first tokens, with single spaces between them. It is not escaped.
	Start string
	// Digest is a hash of all the tokens. It does not depend on the white space.
	Digest uint64
	// Text is the output as it was printed, or its start if IsCut. It is not escaped.
	Text  string
	IsCut bool
}

// Cut keeps at most some bytes of the text.
func (o *Output) Cut(size int) {
	if len(o.Text) > size {
		o.Text = strings.Clone(o.Text[:size])
		o.IsCut = true
	}
}

// A tokenReader splits an output at white space. Unlike bufio.Scanner, it takes tokens of any length.
type tokenReader struct {
	source       *bufio.Reader
	ctrlZIsSpace bool
	err          error

	count  int // tokens so far
	token  []byte
	start  []byte
	digest hash.Hash64

	at      position // of the latest byte
	ctrlZAt position // of the first; its line is 0 if there was none
	line    outputLine
	watched *outputLine // nil until watchLine is called; it may still be &line
}

// A position counts lines from 1, and bytes in the line from 1.
type position struct{ line, column int }

// An outputLine is the line of some token.
type outputLine struct {
	number int
	first  int    // the number of its first token, from 1
	text   []byte // its first tokens, with single spaces between them
}

func newTokenReader(r io.Reader) *tokenReader {
	return &tokenReader{source: bufio.NewReader(r), digest: fnv.New64a(), at: position{line: 1}}
}

// next returns the start of the next token, or an empty slice at the end of the output.
// The slice is valid until the next call.
func (t *tokenReader) next() []byte {
	t.token = t.token[:0]
	for t.err == nil {
		var b byte
		b, t.err = t.source.ReadByte()
		t.at.column++
		if t.err == nil && !t.isSpace(b) {
			if len(t.token) < maxKept {
				t.token = append(t.token, b)
			}
			continue
		}
		if len(t.token) > 0 {
			t.record()
		}
		t.passSpace(b)
		if len(t.token) > 0 {
			break
		}
	}
	return t.token
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

func (t *tokenReader) isSpace(b byte) bool { return isSpace(b) || b == ctrlZ && t.ctrlZIsSpace }

func (t *tokenReader) passSpace(b byte) {
	switch {
	case b == '\n':
		t.at = position{line: t.at.line + 1}
	case b == ctrlZ && t.ctrlZAt.line == 0:
		t.ctrlZAt = t.at
	}
}

func (t *tokenReader) record() {
	t.count++
	t.digest.Write(append(t.token, ' '))
	if len(t.start) < maxKept {
		t.start = joinToken(t.start, t.token)
	}
	if t.line.number != t.at.line {
		t.startLine()
	}
	if len(t.line.text) < maxLine {
		t.line.text = joinToken(t.line.text, t.token)
	}
}

func (t *tokenReader) startLine() {
	if t.watched == &t.line {
		t.watched = new(t.line)
		t.line.text = nil
	}
	t.line = outputLine{number: t.at.line, first: t.count, text: t.line.text[:0]}
}

// watchLine keeps the line of the latest token. That line is whole once the rest has been read.
func (t *tokenReader) watchLine() { t.watched = &t.line }

// skipRest reads the remaining tokens, and returns any error in reading the output.
func (t *tokenReader) skipRest() error {
	for t.err == nil {
		t.next()
	}
	if t.err == io.EOF { //nolint:errorlint // An error that only wraps io.EOF is a failure.
		return nil
	}
	return t.err
}

func (t *tokenReader) output() Output {
	return Output{Start: string(t.start), Digest: t.digest.Sum64()}
}

func joinToken(tokens, token []byte) []byte {
	if len(tokens) > 0 && len(token) > 0 {
		tokens = append(tokens, ' ')
	}
	return append(tokens, token...)
}
