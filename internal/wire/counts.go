package wire

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/candy"
)

// counts gathers a repeated int32 field, however it is split up.
type counts struct {
	values []int32 // at most one more than any limits admit
	n      int
}

// read takes in the current field if it is this one, and reports whether it is well formed.
func (c *counts) read(f *fields, tag uint64) bool {
	switch f.tag {
	case unpacked(tag):
		c.add(f.number)
	case tag:
		c.values = slices.Grow(c.values, min(len(f.bytes()), candy.MaxChildren+1-len(c.values)))
		for b := f.bytes(); len(b) > 0; {
			var v uint64
			var n int
			if len(b) >= 2 && b[0]&b[1] < 0x80 {
				v, n = shortVarint(b[0], b[1])
			} else if v, n = protowire.ConsumeVarint(b); n < 0 {
				return false
			}
			c.add(v)
			b = b[n:]
		}
	}
	return true
}

func (c *counts) add(v uint64) {
	if c.n <= candy.MaxChildren {
		c.values = append(c.values, int32(v))
	}
	c.n++
}

// circle narrows the counts into buf's memory, and says why the limits refuse them, if they do.
func (c *counts) circle(buf []uint16, limits candy.Limits) ([]uint16, *candy.Fault) {
	if c.n > candy.MaxChildren {
		return buf, limits.CheckChildren(c.n)
	}
	return candy.Admit(buf, c.values, limits)
}
