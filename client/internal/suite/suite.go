// Package suite finds the tests that paths name: files, and the inputs in
// folders and archives with their answers. It only reads, and unpacks nothing to
// disk. docs/formats.md lists the layouts.
package suite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Limits on one folder or archive.
const (
	maxEntries  = 250_000
	maxName     = 1024    // bytes, in an archive
	maxUnpacked = 4 << 30 // bytes
)

var (
	errEntries  = fmt.Errorf("more than %d entries", maxEntries)
	errUnpacked = fmt.Errorf("more than %d GiB when unpacked", maxUnpacked>>30)
	errNoTests  = errors.New("no tests found; inputs are named like 1.in, input1.txt or tests/01, and an archive must be named by itself")
)

// A Test is an input file and its answers.
type Test struct {
	Input  *File
	Answer *File // nil if there is none
	// AnswerPath is where the answer file belongs. It is empty unless Input is a regular file on disk.
	AnswerPath string
}

// A Suite is the tests of some paths, in their order and natural order within each.
type Suite struct {
	Tests []Test
	// Several is false when the tests are one file that was named by itself.
	Several bool
	// Failures are the paths that could not be read or held no test.
	Failures []error
	// Strays are the files that were passed over although they look like part of a test.
	Strays []string

	paths    []string
	archives []io.Closer
}

// Find looks at each path. "-" is standard input. The caller must Close the suite.
func Find(paths []string) *Suite {
	s := &Suite{Several: len(paths) > 1}
	for _, path := range paths {
		if err := s.add(path); err != nil {
			s.Failures = append(s.Failures, named(path, err))
		}
	}
	return s
}

func (s *Suite) add(path string) error {
	files, single, err := s.list(path)
	if err != nil {
		return err
	}
	if single != nil {
		s.Tests = append(s.Tests, loneTest(single))
		return nil
	}
	tests := pair(path, files)
	if len(tests) == 0 {
		return errNoTests
	}
	s.Tests, s.Strays, s.Several = append(s.Tests, tests...), append(s.Strays, strays(files, tests)...), true
	return nil
}

// A tree is the files of a folder or an archive, by their slashed paths within it.
type tree map[string]*File

// list returns the tree of a folder or an archive, or else the single file.
func (s *Suite) list(path string) (files tree, single *File, err error) {
	s.paths = append(s.paths, path)
	info, err := stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case path == "-":
		return nil, standardInput(info), nil
	case info.IsDir():
		files, err = listFolder(path)
	case hasSuffix(path, ".zip"):
		files, err = s.listArchive(path, listZip)
	case hasSuffix(path, ".tar.gz") || hasSuffix(path, ".tgz"):
		files, err = s.listArchive(path, listTar)
	default:
		single = diskFile(path, info)
	}
	return files, single, err
}

func stat(path string) (fs.FileInfo, error) {
	if path == "-" {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

// Holds reports whether a file is one that the suite reads, under whatever name.
func (s *Suite) Holds(file fs.FileInfo) bool {
	same := func(path string) bool {
		info, err := stat(path)
		return err == nil && os.SameFile(info, file)
	}
	return slices.ContainsFunc(s.paths, same) || slices.ContainsFunc(s.Tests, func(t Test) bool {
		return same(t.Input.path) || t.Answer != nil && same(t.Answer.path)
	})
}

// Close closes the archives.
func (s *Suite) Close() {
	for _, archive := range s.archives {
		_ = archive.Close()
	}
}

// named puts a file's name before an error, once.
func named(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		if filepath.IsAbs(cause.Path) == filepath.IsAbs(name) && len(cause.Path) > len(name) && name != "-" {
			name = cause.Path // something within a folder
		}
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
