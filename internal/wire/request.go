package wire

import (
	"cmp"
	"errors"
	"fmt"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
)

// ExtendedName is how a caller of the API asks for candy.Extended.
const ExtendedName = "LIMITS_EXTENDED"

// PartWork is the candy.Work after which a request is cut into parts. It is about 2,400 of the contest's
// cases: enough to fill the kernel's lanes.
const PartWork = 150_000

// A Request is a SolveBatchRequest whose cases are still bytes. It shares the memory of its message.
type Request struct {
	Limits    candy.Limits
	GiftsOnly bool
	Cases     int
	// Packed is nil unless the request is packed. It then has no Parts. The caller should Free it.
	Packed *Packed
	// Each part holds the cases for one turn of a worker. The response is the parts' results, joined.
	Parts [][]byte
	// Work estimates the sum of candy.Work over the parts' cases.
	Work int
}

var errTooManyCases = fmt.Errorf("a request holds at most %d cases", MaxCases)

// SplitRequest reads the top level of a SolveBatchRequest.
func SplitRequest(b []byte) (r Request, err error) {
	var limits uint64
	start, work := 0, 0 // of the current part
	f := fields{message: b}
	for err == nil && f.next() {
		switch f.tag {
		case requestLimits:
			limits = f.number
		case requestGiftsOnly:
			r.GiftsOnly = f.number != 0
		case requestPacked:
			if r.Packed == nil {
				r.Packed = packedPool.Get().(*Packed)
			}
			err = r.Packed.merge(f.bytes())
		case requestCase:
			r.Cases++
			// We assume two bytes for a count. Counts of one byte are small, so their games are short.
			work += candy.Work(int(f.number) / 2)
		}
		if r.Cases > MaxCases {
			err = errTooManyCases
		}
		if work >= PartWork || work > 0 && f.end == len(b) {
			r.Parts = append(r.Parts, b[start:f.end])
			r.Work += work
			start = f.end
			work = 0
		}
	}
	if err := cmp.Or(err, f.err); err != nil {
		return r, err
	}
	if r.Packed != nil {
		if r.Cases > 0 {
			return r, errors.New("a request has both cases and packed; give one")
		}
		if err := r.Packed.checkLength(); err != nil {
			return r, err
		}
		r.Cases = len(r.Packed.spans)
	}
	r.Limits, err = LimitsOf(candyv1.Limits(limits))
	return r, err
}

// LimitsOf returns the limits that a value of the API's enum names.
func LimitsOf(limits candyv1.Limits) (candy.Limits, error) {
	switch limits {
	case candyv1.Limits_LIMITS_UNSPECIFIED, candyv1.Limits_LIMITS_JUDGE:
		return candy.Judge, nil
	case candyv1.Limits_LIMITS_EXTENDED:
		return candy.Extended, nil
	}
	return candy.Limits{}, fmt.Errorf("unknown limits %d; use LIMITS_JUDGE or %s", limits, ExtendedName)
}

// LimitsEnum returns limits of the API that admit every circle within the given limits.
func LimitsEnum(limits candy.Limits) candyv1.Limits {
	if limits == candy.Judge {
		return candyv1.Limits_LIMITS_JUDGE
	}
	return candyv1.Limits_LIMITS_EXTENDED
}
