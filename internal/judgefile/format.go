// Package judgefile reads judges' input files as people save them, and writes
// them in canonical form. It works on streams, and never opens a file.
// docs/formats.md is the specification.
//
// Reading has two steps. Block.Lex turns any chunk of a file into numbers and line endings, so
// many chunks can be lexed at once. A Framer then takes the chunks in order, and finds the cases.
package judgefile

import (
	"cmp"
	"strings"

	"github.com/candyring/candyring/internal/candy"
)

// A Format describes one judge's files. All that differs between judges is a field here.
type Format struct {
	// Name is the value of --input-format.
	Name string
	// Counted means that the first line holds the number of cases.
	Counted bool
	// Terminated means that an N of 0 ends the cases.
	Terminated bool
	// Column means that in canonical form each count has a line of its own. Otherwise they share one.
	Column bool
	// Limits apply unless the user chooses others.
	Limits candy.Limits
	// Judge is what the user chooses by the name JudgeLimits.
	Judge candy.Limits
	// Suite, if set, bounds the cases that we make or ask for, unless the user chooses limits.
	Suite candy.Limits
	// CasesPerTest is the most cases that a file of a generated suite holds.
	// Several cases in a file catch a program that keeps state from the case before.
	CasesPerTest int
	// AppendAnswer appends the answer line of a case.
	AppendAnswer func(b []byte, s candy.Solution) []byte
	// GiftsOnly means that the answer is the gifts alone.
	GiftsOnly bool
}

// Formats lists the known formats. The first is the default.
var Formats = []*Format{
	{
		Name:         "lanqiao",
		Judge:        candy.Judge,
		Limits:       candy.Judge,
		CasesPerTest: 1,
		AppendAnswer: appendGifts,
		GiftsOnly:    true,
	},
	{
		Name:         "counted",
		Counted:      true,
		Judge:        candy.Judge,
		Limits:       candy.Judge,
		CasesPerTest: 6,
		AppendAnswer: appendGifts,
		GiftsOnly:    true,
	},
	{
		Name:       "sharing",
		Terminated: true,
		Column:     true,
		Judge:      candy.Judge,
		Limits:     candy.Extended,
		// The statement has no limits. These are what the data of the 2003 contest reaches.
		Suite:        candy.Limits{MinChildren: 2, MaxChildren: 100, MinCount: 2, MaxCount: 10_002},
		CasesPerTest: 6,
		AppendAnswer: appendRoundsAndFinal,
	},
	{
		Name:         "candy-war",
		Counted:      true,
		Judge:        candyWarLimits,
		Limits:       candyWarLimits,
		CasesPerTest: 6,
		AppendAnswer: appendRounds,
	},
}

var candyWarLimits = candy.Limits{MinChildren: 1, MaxChildren: 10, MinCount: 1, MaxCount: 30, OddCounts: true}

// Lookup returns the format with this name, or nil.
func Lookup(name string) *Format {
	for _, format := range Formats {
		if format.Name == name {
			return format
		}
	}
	return nil
}

func (f *Format) String() string { return f.Name }

// Flag is how a user of the command line asks for the format. Messages use it in their hints.
func (f *Format) Flag() string { return "--input-format " + f.Name }

// FormatNames returns the name of each format.
func FormatNames() (names []string) {
	for _, format := range Formats {
		names = append(names, format.Name)
	}
	return names
}

// formatFlags names the formats that match, for a hint in a message.
func formatFlags(matches func(*Format) bool) string {
	var flags []string
	for _, format := range Formats {
		if matches(format) {
			flags = append(flags, format.Flag())
		}
	}
	return strings.Join(flags, " or ")
}

func appendGifts(b []byte, s candy.Solution) []byte {
	return AppendNumber(b, int(s.Gifts), '\n')
}

func appendRounds(b []byte, s candy.Solution) []byte {
	return AppendNumber(b, int(s.Rounds), '\n')
}

func appendRoundsAndFinal(b []byte, s candy.Solution) []byte {
	b = AppendNumber(b, int(s.Rounds), ' ')
	return AppendNumber(b, int(s.Final), '\n')
}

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
