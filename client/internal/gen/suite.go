package gen

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/candyring/candyring/client/internal/layout"
	"github.com/candyring/candyring/client/internal/outfile"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Layout is how a suite's files are named.
type Layout string

// The layouts, named as on the command line.
const (
	Flat   Layout = "flat"   // 1.in, 1.out
	Kattis Layout = "kattis" // data/sample/01.in, data/secret/02.ans
)

// names returns the names of a test's files. Test 1 is the sample.
func (l Layout) names(test int) (input, answer string) {
	if l == Flat {
		return fmt.Sprint(test, ".in"), fmt.Sprint(test, ".out")
	}
	input, answer = layout.KattisNames(test)
	return filepath.FromSlash(input), filepath.FromSlash(answer)
}

// WriteSuite writes a suite in dir, and returns its number of tests.
// It writes all the files or none, and overwrites nothing.
func WriteSuite(
	ctx context.Context, dir string, naming Layout, dialect judgefile.Dialect, seed uint64,
) (int, error) {
	tests := generate.Files(dialect, seed)
	files := map[string][]byte{}
	for i, test := range tests {
		inputName, answerName := naming.names(i + 1)
		files[inputName] = test.Input
		files[answerName] = test.Answer
	}
	return len(tests), outfile.AddAll(ctx, dir, files)
}
