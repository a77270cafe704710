// Package pack writes the whole Lanqiao problem, for a judge to import. The statement
// and the programs are the files in the folder problem. The tests are a suite.
package pack

import (
	"embed"

	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

//go:embed problem
var files embed.FS

// A Problem is what every format of package holds.
type Problem struct {
	statement
	Seconds, Megabytes int

	tests []generate.File
}

// New returns the problem with its statement in one of the Languages, and the suite for a seed.
func New(language string, seed uint64) (Problem, error) {
	s, err := readStatement(language)
	tests := generate.Files(judgefile.Lookup("lanqiao").Dialect(), seed)
	// The limits are the contest's.
	return Problem{statement: s, Seconds: 1, Megabytes: 256, tests: tests}, err
}

// Sample returns the test that the statement shows.
func (p Problem) Sample() generate.File { return p.tests[0] }
