package candy

import "fmt"

// A Reason is a kind of Fault. The values are those of the API's enum.
type Reason int

// The reasons, in the order in which they are checked.
const (
	ChildrenOutOfRange Reason = iota + 1
	CountOutOfRange
	OddCount
)

// A Fault is why limits refuse a circle.
type Fault struct {
	Reason     Reason
	Child      int   // from 1; 0 when the fault is in N
	Value      int64 // N, or that child's count
	Limits     Limits
	Extendable bool // Extended admits the whole circle
}

// Message describes the fault. The hint names Extended as the caller spells it.
func (f *Fault) Message(extended string) string {
	var text string
	switch l := f.Limits; f.Reason {
	case ChildrenOutOfRange:
		text = fmt.Sprintf("N is %d, outside %d to %d", f.Value, l.MinChildren, l.MaxChildren)
	case CountOutOfRange:
		text = fmt.Sprintf("child %d has %d, outside %d to %d", f.Child, f.Value, l.MinCount, l.MaxCount)
	case OddCount:
		text = fmt.Sprintf("child %d has %d, an odd count", f.Child, f.Value)
	}
	if f.Extendable {
		text += "; " + extended + " admits this case"
	}
	return text
}
