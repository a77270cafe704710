// Package pack writes the whole Lanqiao problem, for a judge to import. The statement
// and the programs are the files in the folder problem. The tests are a suite, or the setter's own.
package pack

import (
	"embed"
	"strconv"
	"time"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

//go:embed problem
var files embed.FS

// A Problem is what every format of package holds.
type Problem struct {
	statement
	Time      time.Duration
	Megabytes int
	// Circles holds the one case of each test. The suite starts with the sample.
	Circles [][]uint16
}

var (
	lanqiao = judgefile.Lookup("lanqiao")
	sample  = []uint16{2, 2, 4}
)

// New returns the problem with its statement in one of the
// Languages, the contest's limits and the suite for a seed.
func New(language string, seed uint64) (Problem, error) {
	s, err := readStatement(language)
	return Problem{
		statement: s,
		Time:      time.Second,
		Megabytes: 256,
		Circles:   generate.Suite(lanqiao.Dialect(), seed),
	}, err
}

// Sample returns the test that the statement shows.
func (Problem) Sample() generate.File { return testOf(sample) }

// Seconds returns the time limit.
func (p Problem) Seconds() string { return strconv.FormatFloat(p.Time.Seconds(), 'f', -1, 64) }

func testOf(circle []uint16) generate.File {
	return generate.File{
		Input:  lanqiao.AppendFile(nil, circle),
		Answer: lanqiao.AppendAnswer(nil, candy.Play(circle)),
	}
}
