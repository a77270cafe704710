package testset

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files"
)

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
