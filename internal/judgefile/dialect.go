package judgefile

import (
	"cmp"

	"github.com/candyring/candyring/internal/candy"
)

// A Dialect is a format together with the limits that the user chose for it.
type Dialect struct {
	Format *Format
	Limits candy.Limits

	suite candy.Limits // zero if it is the same as Limits
}

// The names of the limits that a user can choose.
const (
	JudgeLimits    = "judge"
	ExtendedLimits = "extended"
)

// LimitsNames lists them.
var LimitsNames = []string{JudgeLimits, ExtendedLimits}

// Dialect returns the format with its default limits.
func (f *Format) Dialect() Dialect { return Dialect{Format: f, Limits: f.Limits, suite: f.Suite} }

// DialectNamed returns the format with the limits of this name, or with its default limits for "".
func (f *Format) DialectNamed(limits string) Dialect {
	switch limits {
	case JudgeLimits:
		return Dialect{Format: f, Limits: f.Judge}
	case ExtendedLimits:
		return Dialect{Format: f, Limits: f.Limits.Extended()}
	}
	return f.Dialect()
}

// ForSuite returns the dialect of the cases that we make for a program, or ask a problem setter for.
func (d Dialect) ForSuite() Dialect {
	return Dialect{Format: d.Format, Limits: cmp.Or(d.suite, d.Limits)}
}
