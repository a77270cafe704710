package testset

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files"
)

// A Matcher finds the outputs for some tests. An output is named as its test's answer file
// would be. Its folders must agree with the test's only as far as needed to tell the tests apart.
// So paths are compared by their suffixes, and a suffix counts only if one test and one output have it.
type Matcher struct {
	tests        []Test
	suffixes     [][]string // of each test alone, the most likely first
	isTestFolder map[string]bool
}

// NewMatcher returns a matcher that is safe for concurrent use.
func NewMatcher(tests []Test) *Matcher {
	m := &Matcher{tests: tests, suffixes: make([][]string, len(tests)), isTestFolder: map[string]bool{}}
	testsBySuffix := map[string]int{}
	for i, test := range tests {
		m.isTestFolder[folderOf(test.Input.Name)] = true
		m.suffixes[i] = outputSuffixes(test)
		for _, suffix := range m.suffixes[i] {
			testsBySuffix[suffix]++
		}
	}
	for i, own := range m.suffixes {
		m.suffixes[i] = slices.DeleteFunc(own, func(suffix string) bool { return testsBySuffix[suffix] > 1 })
	}
	return m
}

// byName returns the output for each test, or nil.
func (m *Matcher) byName(outputs files.Tree) []*files.File {
	outputsBySuffix := map[string][]string{}
	for name := range outputs {
		for _, suffix := range pathSuffixes(strings.TrimSuffix(name, ".gz")) {
			outputsBySuffix[suffix] = append(outputsBySuffix[suffix], name)
		}
	}
	matched := make([]*files.File, len(m.tests))
	for i, test := range m.tests {
		for _, suffix := range m.suffixes[i] {
			if len(outputsBySuffix[suffix]) != 1 {
				continue
			}
			// sample/2.out is not the output for secret/2.in, even if there is no sample/2.in.
			name := outputsBySuffix[suffix][0]
			folder := folderOf(name)
			if folder == "." || !m.isTestFolder[folder] || folder == folderOf(test.Input.Name) {
				matched[i] = outputs[name]
				break
			}
		}
	}
	return matched
}

// IsWhole reports whether a file may be all of a contestant's outputs.
// With one test, it needs no special name.
func (m *Matcher) IsWhole(name string) bool {
	return len(m.tests) == 1 && (hasAnswerExtension(name) || files.HasSuffix(withoutGzip(name), ".txt"))
}

// Match returns each test's output among one contestant's files, or nil.
func (m *Matcher) Match(tree files.Tree) []*files.File {
	tree = withoutTests(tree, m.tests)
	matched := m.byName(tree)
	if wholes := m.wholes(tree); len(wholes) == 1 && matched[0] == nil {
		return wholes
	}
	return matched
}

func (m *Matcher) wholes(tree files.Tree) (wholes []*files.File) {
	for name, file := range tree {
		if m.IsWhole(name) && !slices.Contains(wholes, file) {
			wholes = append(wholes, file)
		}
	}
	return wholes
}

// AreSeveral reports whether some files have an output for one test in each of two folders, or
// hold several that may each be a contestant's.
func (m *Matcher) AreSeveral(tree files.Tree) bool {
	const maxFolders = 100 // Each costs a look at every test.
	tree = withoutTests(tree, m.tests)
	byFolder := map[string]files.Tree{}
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		folder := path.Dir(name)
		if byFolder[folder] == nil {
			byFolder[folder] = files.Tree{}
		}
		byFolder[folder][name] = tree[name]
		if len(byFolder) == maxFolders {
			break
		}
	}
	hasOutput := make([]bool, len(m.tests))
	for _, inside := range byFolder {
		for test, file := range m.byName(inside) {
			if file != nil && hasOutput[test] {
				return true
			}
			hasOutput[test] = hasOutput[test] || file != nil
		}
	}
	return !hasOutput[0] && len(m.wholes(tree)) > 1
}

// folderOf returns the name of the folder that a file is in, in lower case.
func folderOf(name string) string { return files.FoldCase(path.Base(path.Dir(filepath.ToSlash(name)))) }

// outputSuffixes lists how the path of an input's output may end, the most likely first.
func outputSuffixes(test Test) (suffixes []string) {
	for _, name := range outputNames(test) {
		for _, suffix := range pathSuffixes(name) {
			if !slices.Contains(suffixes, suffix) {
				suffixes = append(suffixes, suffix)
			}
		}
	}
	return suffixes
}

// pathSuffixes returns a path in lower case, then the same path without its first folder, and so on.
func pathSuffixes(name string) []string {
	name = files.FoldCase(name)
	suffixes := []string{name}
	for i := range len(name) {
		if name[i] == '/' {
			suffixes = append(suffixes, name[i+1:])
		}
	}
	return suffixes
}

// ErrOneOutput is returned when a single file is submitted for several tests.
var ErrOneOutput = errors.New("one output file needs exactly one test; for more, give a folder of outputs")

// Outputs is one contestant's output files.
type Outputs struct {
	// Path is where the outputs are, as the user wrote it.
	Path string
	// Files holds the output for each test, or nil for a test that has none.
	Files []*files.File
	// AreSeveral means that the folder looks like a class's, with a folder for each contestant.
	AreSeveral bool

	listing *files.Listing
}

// FindOutputs looks for each test's output at path: a folder, an archive or a single file.
// The caller must Close the outputs.
func FindOutputs(ctx context.Context, path string, tests []Test, names encoding.Encoding) (*Outputs, error) {
	listing, err := files.List(ctx, path, files.Options{IsMinor: isIgnoredFolder, NameEncoding: names})
	if err != nil {
		return nil, err
	}
	outputs := &Outputs{Path: path, listing: listing}
	switch {
	case listing.Single == nil:
		m := NewMatcher(tests)
		outputs.Files = m.byName(withoutTests(listing.Tree, tests))
		outputs.AreSeveral = m.AreSeveral(listing.Tree)
	case len(tests) == 1:
		outputs.Files = []*files.File{listing.Single}
	default:
		return nil, ErrOneOutput
	}
	return outputs, nil
}

// Contains reports whether the outputs are read from this file, under any name.
func (o *Outputs) Contains(file fs.FileInfo) bool {
	return files.Same(o.Path, file) || slices.ContainsFunc(o.Files, func(f *files.File) bool {
		return f != nil && files.Same(f.Path, file)
	})
}

// Close closes the archive that the outputs are in.
func (o *Outputs) Close() { o.listing.Close() }

// withoutTests returns the files that may be outputs. If the submitted folder also holds the tests,
// their inputs and answer files are left out. The exception is an answer file directly in that
// folder, unless it ends in .ans: the user pointed at that folder, so the file is taken for an output.
func withoutTests(tree files.Tree, tests []Test) files.Tree {
	absolute := func(f *files.File) string {
		path, _ := filepath.Abs(f.Name)
		return path
	}
	isInput := map[string]bool{}
	isAnswer := map[string]bool{}
	for _, test := range tests {
		isInput[absolute(test.Input)] = true
		if test.Answer != nil {
			isAnswer[absolute(test.Answer)] = true
		}
	}
	kept := files.Tree{}
	for name, file := range tree {
		path := absolute(file)
		pointedAt := !strings.Contains(name, "/") && !files.HasSuffix(name, ".ans")
		if !isIgnored(name) && !isInput[path] && (!isAnswer[path] || pointedAt) {
			kept[name] = file
		}
	}
	return kept
}
