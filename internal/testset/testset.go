// Package testset finds the tests that some paths name. It only reads.
//
// [Find] lists each folder or archive, decides which files are inputs, and pairs each with its answer
// file. [FindOutputs] then matches a contestant's output files to those tests. Both go through
// one ordered list of candidate names, which is in candidates.go. docs/formats.md gives the rules.
package testset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/files"
)

// A Test is an input file and its answers.
type Test struct {
	Input  *files.File
	Answer *files.File // nil if there is none
	// AnswerName is what the answer file would usually be called. It is empty for a pipe.
	AnswerName string
}

// AnswerPath returns where the answer file belongs. It is empty unless Input is a regular file on disk.
func (t Test) AnswerPath() string {
	if t.Input.Path == "" {
		return ""
	}
	return t.AnswerName
}

// A Set holds the tests of some paths. The tests of each path are in natural order.
type Set struct {
	Tests []Test
	// Several is false when the set is one file that was named by itself.
	Several bool
	// Failures has an error for each path that could not be read, or that held no test.
	Failures []error
	// Notes tell of anything that suggests that tests are missing.
	Notes []string

	paths    []string
	listings []*files.Listing
}

// Find looks for tests at each path. The encoding is that of names in
// archives that are not UTF-8, and may be nil. The caller must Close the set.
func Find(ctx context.Context, paths []string, names encoding.Encoding) *Set {
	s := &Set{Several: len(paths) > 1, paths: paths}
	if runtime.GOOS == "windows" { // Its shells leave wildcards to the program.
		s.expandWildcards()
	}
	for _, path := range s.paths {
		if err := s.add(ctx, path, names); err != nil {
			s.Failures = append(s.Failures, err)
		}
	}
	return s
}

func (s *Set) expandWildcards() {
	var expanded []string
	for _, path := range s.paths {
		matches, err := files.Expand(path)
		if err != nil {
			s.Failures = append(s.Failures, err)
		}
		expanded = append(expanded, matches...)
	}
	s.paths = expanded
	s.Several = s.Several || len(expanded) > 1
}

func (s *Set) add(ctx context.Context, path string, names encoding.Encoding) error {
	listing, err := files.List(ctx, path, files.Options{IsMinor: isIgnoredFolder, NameEncoding: names})
	if err != nil {
		return err
	}
	s.listings = append(s.listings, listing)
	if isWorkbook(path, listing) {
		return errors.New(path + ": " + saveAsCSV)
	}
	if listing.Single != nil {
		s.Tests = append(s.Tests, singleTest(listing.Single))
		return nil
	}
	p := newPairer(path, listing.Tree)
	tests := p.pair()
	s.Notes = append(s.Notes, p.notes()...)
	if len(tests) == 0 {
		return fmt.Errorf("%s: no tests found; inputs are named like 1.in, input1.txt or tests/01, "+
			"and an archive must be named by itself", path)
	}
	s.Tests = append(s.Tests, tests...)
	s.Several = true
	return nil
}

// isWorkbook is false of a text that only has a spreadsheet's extension, as some exports do.
func isWorkbook(path string, listing *files.Listing) bool {
	if single := listing.Single; single != nil {
		return isSpreadsheet(path) && !single.Live && !startsWithCase(single)
	}
	return !files.IsFolder(path) && (isSpreadsheet(path) || listing.Tree["xl/workbook.xml"] != nil)
}

// Inputs returns the input of each test, for an engine.Job.
func Inputs(tests []Test) []engine.Input {
	inputs := make([]engine.Input, len(tests))
	for i, test := range tests {
		f := test.Input
		inputs[i] = engine.Input{
			Name:        f.Name,
			Open:        f.Open,
			Size:        f.ContentSize(),
			Live:        f.Live,
			Checksummed: f.Checksummed(),
		}
	}
	return inputs
}

// Contains reports whether the set reads this file, under any name.
func (s *Set) Contains(file fs.FileInfo) bool {
	for _, test := range s.Tests {
		if files.Same(test.Input.Path, file) || test.Answer != nil && files.Same(test.Answer.Path, file) {
			return true
		}
	}
	return slices.ContainsFunc(s.paths, func(path string) bool { return files.Same(path, file) })
}

// Places returns the paths that the tests were found at,
// and the folders on disk that hold any of their files.
func (s *Set) Places() []string {
	places := slices.Clone(s.paths)
	for _, test := range s.Tests {
		for _, file := range []*files.File{test.Input, test.Answer} {
			if file != nil && file.Path != "" {
				target, _ := filepath.EvalSymlinks(file.Path)
				places = append(places, filepath.Dir(target))
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// Close closes the archives that the tests are in.
func (s *Set) Close() {
	for _, listing := range s.listings {
		listing.Close()
	}
}
