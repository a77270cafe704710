package wire

import (
	"cmp"
	"fmt"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
)

// ExtendedName is how a caller of the API asks for candy.Extended.
const ExtendedName = "LIMITS_EXTENDED"

// partWork is where a request is cut. A Full batch stays in one piece.
const partWork = fullWork * 3 / 2

// A Request is a SolveBatchRequest whose cases are still bytes.
type Request struct {
	Limits    candy.Limits
	GiftsOnly bool
	Parts     [][]byte // runs of cases, each a worker's turn; the answers to them join into the response
	Work      int      // estimated, in candy.Work
}

// SplitRequest reads the top level of a SolveBatchRequest.
func SplitRequest(b []byte) (Request, error) {
	var r Request
	var limits uint64
	start, cases, work := 0, 0, 0
	f := fields{message: b}
	for f.next() {
		switch f.tag {
		case requestLimits:
			limits = f.number
		case requestGiftsOnly:
			r.GiftsOnly = f.number != 0
		case requestCase:
			if cases++; cases > MaxCases {
				return r, fmt.Errorf("a request holds at most %d cases", MaxCases)
			}
			// Counts of one byte are small, and their games short.
			cost := candy.Work(int(f.number) / 2)
			r.Work += cost
			if work += cost; work >= partWork {
				r.Parts = append(r.Parts, b[start:f.end])
				start, work = f.end, 0
			}
		}
	}
	if work > 0 {
		r.Parts = append(r.Parts, b[start:])
	}
	if f.err != nil {
		return r, f.err
	}
	var err error
	r.Limits, err = limitsOf(limits)
	return r, err
}

// A SolveRequest is decoded as it is received, so that its bytes never wait for a worker.
type SolveRequest struct {
	Circle []uint16
	Fault  *candy.Fault // why the limits refuse it
	Err    error        // why it is no request at all
}

func decodeSolve(b []byte) (r SolveRequest) {
	var c counts
	var number uint64
	f := fields{message: b}
	for f.next() {
		if f.tag == solveLimits {
			number = f.number
		} else if !c.read(&f, solveCandies) {
			return SolveRequest{Err: errMalformed}
		}
	}
	limits, err := limitsOf(number)
	if r.Err = cmp.Or(f.err, err); r.Err == nil {
		r.Circle, r.Fault = c.circle(nil, limits)
	}
	return r
}

func limitsOf(number uint64) (candy.Limits, error) {
	switch candyv1.Limits(number) {
	case candyv1.Limits_LIMITS_UNSPECIFIED, candyv1.Limits_LIMITS_JUDGE:
		return candy.Judge, nil
	case candyv1.Limits_LIMITS_EXTENDED:
		return candy.Extended, nil
	}
	return candy.Limits{}, fmt.Errorf("unknown limits %d; use LIMITS_JUDGE or %s", int32(number), ExtendedName)
}

// LimitsEnum is the API's name for some limits.
func LimitsEnum(limits candy.Limits) candyv1.Limits {
	if limits == candy.Extended {
		return candyv1.Limits_LIMITS_EXTENDED
	}
	return candyv1.Limits_LIMITS_JUDGE
}
