package judgefile

import (
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8BOM = "\uFEFF"

// newDecoder turns a file into UTF-8, as its byte order mark says. It copies a file with no mark unchanged.
func newDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// AppendText appends a whole file to dst as UTF-8. It also returns the file's mark, as Text.Mark does.
func AppendText(dst, file []byte) (text []byte, mark string) {
	dst = slices.Grow(dst, len(file))                      // Append would grow dst by no more than it needs.
	text, _, _ = transform.Append(newDecoder(), dst, file) // The decoder replaces bad input, and cannot fail.
	return text, describeMark(file)
}

// A PartDecoder turns a file that comes in parts into UTF-8.
type PartDecoder struct {
	writer io.WriteCloser
	text   struct{ *bytes.Buffer } // of the current part
	start  []byte                  // the first three bytes
}

// NewPartDecoder starts a file.
func NewPartDecoder() *PartDecoder {
	d := new(PartDecoder)
	d.writer = transform.NewWriter(&d.text, newDecoder())
	return d
}

// Decode returns the text of the next part, which may be the part itself.
func (d *PartDecoder) Decode(part []byte, isLast bool) []byte {
	known := len(d.start)
	d.start = appendStart(d.start, part)
	// Past the start of a UTF-8 file, the decoder would only copy. So it would in a file with no mark.
	hasNoMark := known == 0 && len(part) >= len(utf8BOM) && describeMark(part) == ""
	if known == len(utf8BOM) && !isUTF16(d.start) || hasNoMark {
		return part
	}
	d.text.Buffer = new(bytes.Buffer)
	defer func() { d.text.Buffer = nil }()
	_, _ = d.writer.Write(part) // The decoder replaces bad input, and cannot fail.
	if isLast {
		_ = d.writer.Close()
	}
	return d.text.Bytes()
}

// A Text reads a file as UTF-8.
type Text struct {
	file    recorder
	decoder io.Reader
	decoded int64 // bytes
}

// NewText returns the text of a file.
func NewText(file io.Reader) *Text {
	t := &Text{file: recorder{Reader: file}}
	t.decoder = transform.NewReader(&t.file, newDecoder())
	return t
}

func (t *Text) Read(p []byte) (int, error) {
	if t.IsRaw() {
		return t.file.Reader.Read(p)
	}
	n, err := t.decoder.Read(p)
	t.decoded += int64(n)
	return n, err
}

// IsRaw reports whether the rest of the text is exactly the rest of the file. That is so when the
// decoder has passed the start of a UTF-8 file, and holds nothing back. From then on it would only copy.
func (t *Text) IsRaw() bool {
	held := t.file.total - t.decoded
	if string(t.file.start) == utf8BOM {
		held -= int64(len(utf8BOM))
	}
	return t.decoded > 0 && held == 0 && t.file.err == nil && !isUTF16(t.file.start)
}

// Mark describes the byte order mark that reading has passed, for a warning. It is "" if there was none.
func (t *Text) Mark() string { return describeMark(t.file.start) }

func describeMark(start []byte) string {
	switch {
	case bytes.HasPrefix(start, []byte(utf8BOM)):
		return "starts with a byte order mark"
	case isUTF16(start):
		return "is in UTF-16"
	}
	return ""
}

func isUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte("\xFE\xFF")) || bytes.HasPrefix(start, []byte("\xFF\xFE"))
}

// appendStart keeps as much of a file's start as the longest mark has.
func appendStart(start, next []byte) []byte {
	return append(start, next[:min(len(next), len(utf8BOM)-len(start))]...)
}

// A recorder remembers what the decoder has read.
type recorder struct {
	io.Reader
	start []byte // the first three bytes
	total int64
	err   error
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.start = appendStart(r.start, p[:n])
	r.total += int64(n)
	r.err = err
	return n, err
}
