package wire

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/candy"
)

const (
	varint    = uint64(protowire.VarintType)
	delimited = uint64(protowire.BytesType)
)

// The tags of the API, by message and field. A TraceRequest has those of a SolveRequest.
const (
	solveCandies = 1<<3 | delimited
	solveLimits  = 2<<3 | varint

	requestCase      = 1<<3 | delimited
	requestLimits    = 2<<3 | varint
	requestGiftsOnly = 3<<3 | varint
	requestPacked    = 4<<3 | delimited
	packedSizes      = 1<<3 | delimited
	packedCounts     = 2<<3 | delimited
	caseID           = 1<<3 | delimited
	caseCandies      = 2<<3 | delimited

	responseResult = 1<<3 | delimited
	resultID       = 1<<3 | delimited
	resultSolution = 2<<3 | delimited
	resultError    = 3<<3 | delimited
	solutionGifts  = 1<<3 | varint
	solutionRounds = 2<<3 | varint
	solutionFinal  = 3<<3 | varint
	errorReason    = 1<<3 | varint
	errorChild     = 2<<3 | varint
	errorMessage   = 3<<3 | delimited

	responsePacked   = 2<<3 | delimited
	packedGifts      = 1<<3 | delimited
	packedRounds     = 2<<3 | delimited
	packedFinals     = 3<<3 | delimited
	packedError      = 4<<3 | delimited
	packedErrorIndex = 1<<3 | varint
	packedErrorCause = 2<<3 | delimited

	textInput     = 1<<3 | delimited
	checkAttempt  = 1<<3 | delimited
	attemptID     = 1<<3 | delimited
	attemptInput  = 2<<3 | delimited
	attemptOutput = 3<<3 | delimited

	fileData        = 1<<3 | delimited
	fileFormat      = 2<<3 | varint
	fileLimits      = 3<<3 | varint
	contestantCheck = 2<<3 | delimited
)

// unpacked is the tag of one element of a packed field, sent on its own.
func unpacked(tag uint64) uint64 { return tag&^7 | varint }

var errMalformed = errors.New("the message is not valid protobuf")

// fields walks the fields of a message.
type fields struct {
	message []byte
	end     int // of the current field
	err     error

	tag    uint64
	number uint64 // a varint field's value, or a delimited field's length
}

// bytes is the content of a delimited field.
func (f *fields) bytes() []byte { return f.message[f.end-int(f.number) : f.end] }

// next moves to the next field. It returns false at the end, or with err set if the message is malformed.
func (f *fields) next() bool {
	return f.end < len(f.message) && f.read()
}

func (f *fields) read() bool {
	b := f.message[f.end:]
	var n int
	if len(b) >= 3 && b[0] < 0x80 && b[0]&0b101 == 0 && b[1]&b[2] < 0x80 {
		// Nearly every field is a varint or delimited, with a short tag and number.
		f.tag = uint64(b[0])
		f.number, n = shortVarint(b[1], b[2])
		n++
	} else {
		n = f.readLong(b)
	}
	if n > 0 && f.tag&7 == delimited {
		if f.number > uint64(len(b)-n) {
			n = -1
		} else {
			n += int(f.number)
		}
	}
	if n < 0 || f.tag < 1<<3 {
		f.err = errMalformed
		return false
	}
	f.end += n
	return true
}

// readLong reads a field of any kind, except for the content of a delimited field.
// It returns the number of bytes that it read, or -1.
func (f *fields) readLong(b []byte) int {
	var head, n int
	f.tag, head = protowire.ConsumeVarint(b)
	if head < 0 || f.tag>>3 > uint64(protowire.MaxValidNumber) {
		return -1
	}
	kind := f.tag & 7
	if kind == varint || kind == delimited {
		f.number, n = protowire.ConsumeVarint(b[head:])
	} else {
		n = protowire.ConsumeFieldValue(protowire.Number(f.tag>>3), protowire.Type(kind), b[head:])
	}
	if n < 0 {
		return -1
	}
	return head + n
}

// readVarint returns a size below 0 if b does not start with a varint.
func readVarint(b []byte) (value uint64, size int) {
	if len(b) >= 2 && b[0]&b[1] < 0x80 {
		return shortVarint(b[0], b[1])
	}
	return protowire.ConsumeVarint(b)
}

// shortVarint reads a varint of one byte or two, without a branch between them.
func shortVarint(first, second byte) (value uint64, size int) {
	more := uint64(first >> 7)
	return uint64(first&0x7f) | uint64(second)<<7&-more, 1 + int(more)
}

func appendNumber(b []byte, tag uint64, v int32) []byte {
	return protowire.AppendVarint(append(b, byte(tag)), uint64(v))
}

// beginField starts a delimited field whose content is shorter than 16 KiB.
func beginField(b []byte, tag uint64) []byte { return append(b, byte(tag), 0) }

// endField fills in the length of the field whose content starts at b[start].
func endField(b []byte, start int) []byte {
	size := len(b) - start
	if size < 0x80 {
		b[start-1] = byte(size)
		return b
	}
	b = append(b, 0)
	copy(b[start+1:], b[start:])
	b[start-1] = byte(size) | 0x80
	b[start] = byte(size >> 7)
	return b
}

// counts collects a repeated int32 field, which may arrive in any number of pieces.
type counts struct {
	values []int32 // at most one more than any limits admit
	n      int     // the true number of values
}

// read adds the values of f's current field, if that field has this tag.
func (c *counts) read(f *fields, tag uint64) error {
	switch f.tag {
	case unpacked(tag):
		c.add(f.number)
	case tag:
		return c.readPacked(f.bytes())
	}
	return nil
}

func (c *counts) readPacked(b []byte) error {
	c.values = slices.Grow(c.values, min(len(b), candy.MaxChildren+1-len(c.values)))
	for len(b) > 0 {
		value, size := readVarint(b)
		if size < 0 {
			return errMalformed
		}
		c.add(value)
		b = b[size:]
	}
	return nil
}

func (c *counts) add(v uint64) {
	if c.n <= candy.MaxChildren {
		c.values = append(c.values, int32(v))
	}
	c.n++
}

// admit is candy.Admit for the collected counts.
func (c *counts) admit(buf []uint16, limits candy.Limits) ([]uint16, *candy.Fault) {
	if c.n > candy.MaxChildren {
		return buf, limits.CheckChildren(c.n)
	}
	return candy.Admit(buf, c.values, limits)
}
