package generate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// Write writes a file of so many cases from next, as they are made.
func Write(ctx context.Context, out io.Writer, format judgefile.Format, cases int, next func(buf []uint16) []uint16) error {
	var circle []uint16
	b := format.AppendStart(nil, cases)
	for range cases {
		circle = next(circle)
		if b = judgefile.AppendCase(b, circle); len(b) < 60<<10 {
			continue
		}
		if _, err := out.Write(b); err != nil {
			return err
		}
		if b = b[:0]; ctx.Err() != nil {
			return ctx.Err()
		}
	}
	_, err := out.Write(format.AppendEnd(b))
	return err
}

// A Layout is how a suite's files are named.
type Layout string

// The layouts, named as on the command line.
const (
	Flat   Layout = "flat"   // 1.in, 1.out
	Kattis Layout = "kattis" // data/sample/01.in, data/secret/02.ans
)

// casesPerFile is for formats of many cases, in which a file should also catch state left from the case before.
const casesPerFile = 6

// WriteSuite writes the circles as tests in dir, the first being the sample, and
// returns how many files of input it made. It writes all or none, and overwrites nothing.
func WriteSuite(dir string, layout Layout, format judgefile.Format, circles [][]uint16) (tests int, err error) {
	perFile := casesPerFile
	if format == judgefile.Lanqiao {
		perFile = 1
	}
	var made []string
	defer func() {
		if err != nil {
			for _, path := range made {
				_ = os.Remove(path)
			}
		}
	}()
	groups := slices.AppendSeq([][][]uint16{circles[:1]}, slices.Chunk(circles[1:], perFile))
	for i, group := range groups {
		var answers []byte
		for _, circle := range group {
			answers = format.AppendAnswer(answers, candy.Play(circle))
		}
		input, answer := layout.names(i + 1)
		for _, file := range []struct {
			path    string
			content []byte
		}{{filepath.Join(dir, input), format.AppendFile(nil, group...)}, {filepath.Join(dir, answer), answers}} {
			f, err := create(file.path)
			if err != nil {
				return 0, err
			}
			made = append(made, file.path)
			_, err = f.Write(file.content)
			if err = errors.Join(err, f.Close()); err != nil {
				return 0, err
			}
		}
	}
	return len(groups), nil
}

func (l Layout) names(test int) (input, answer string) {
	if l == Flat {
		return fmt.Sprint(test, ".in"), fmt.Sprint(test, ".out")
	}
	// These judges take tests in the order of their names' characters.
	stem := fmt.Sprintf("data/secret/%02d", test)
	if test == 1 {
		stem = "data/sample/01"
	}
	return stem + ".in", stem + ".ans"
}

func create(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists, and a suite overwrites nothing; choose another folder", path)
	}
	return f, err
}
