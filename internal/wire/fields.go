package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	varint    = uint64(protowire.VarintType)
	delimited = uint64(protowire.BytesType)
)

// The tags of candy.proto, by message and field.
const (
	solveCandies = 1<<3 | delimited
	solveLimits  = 2<<3 | varint

	requestCase      = 1<<3 | delimited
	requestLimits    = 2<<3 | varint
	requestGiftsOnly = 3<<3 | varint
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
)

// unpacked is the tag of one element of a packed field, sent on its own.
func unpacked(tag uint64) uint64 { return tag&^7 | varint }

var errMalformed = errors.New("the message is not valid protobuf")

// fields walks the fields of a message.
type fields struct {
	rest []byte
	err  error

	tag    uint64
	number uint64 // of a varint field
	bytes  []byte // of a delimited field
}

// next moves to the next field. At the end it returns false, with err set if that was no proper end.
func (f *fields) next() bool {
	b := f.rest
	if len(b) == 0 {
		return false
	}
	tag, n := consumeVarint(b)
	if n < 0 || tag>>3 == 0 || tag>>3 > uint64(protowire.MaxValidNumber) {
		f.err = errMalformed
		return false
	}
	f.tag, b = tag, b[n:]
	switch tag & 7 {
	case varint:
		f.number, n = consumeVarint(b)
	case delimited:
		size, head := consumeVarint(b)
		if n = -1; head > 0 && size <= uint64(len(b)-head) {
			n = head + int(size)
			f.bytes = b[head:n]
		}
	default:
		n = protowire.ConsumeFieldValue(protowire.Number(tag>>3), protowire.Type(tag&7), b)
	}
	if n < 0 {
		f.err = errMalformed
		return false
	}
	f.rest = b[n:]
	return true
}

// consumeVarint is protowire's, without a branch between one byte and two.
func consumeVarint(b []byte) (uint64, int) {
	if len(b) < 2 || b[0]&b[1] >= 0x80 {
		return protowire.ConsumeVarint(b)
	}
	more := uint64(b[0] >> 7)
	return uint64(b[0]&0x7f) | uint64(b[1])<<7&-more, 1 + int(more)
}

func appendNumber(b []byte, tag uint64, v int32) []byte {
	return protowire.AppendVarint(append(b, byte(tag)), uint64(v))
}

// begin opens a delimited field of under 16 KiB, and returns where its content starts.
func begin(b []byte, tag uint64) ([]byte, int) {
	return append(b, byte(tag), 0), len(b) + 2
}

// end fills in the length of the field whose content starts at start.
func end(b []byte, start int) []byte {
	size := len(b) - start
	if size < 0x80 {
		b[start-1] = byte(size)
		return b
	}
	b = append(b, 0)
	copy(b[start+1:], b[start:])
	b[start-1], b[start] = byte(size)|0x80, byte(size>>7)
	return b
}
