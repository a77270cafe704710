package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/testset"
)

// findTests finds the tests at some paths. It reports paths with no tests, and what was passed over.
func findTests(ctx context.Context, con *console.Console, paths []string, names *nameEncoding) *testset.Set {
	set := testset.Find(ctx, paths, names.encoding)
	if ctx.Err() != nil {
		return set
	}
	for _, note := range set.Notes {
		con.Print("note: " + note)
	}
	for _, err := range set.Failures {
		con.Error(err)
	}
	return set
}

// showReading shows how much of the tests has been read, unless the user is typing them.
func showReading(con *console.Console, label string, tests []testset.Test) (stop func()) {
	var total int64
	for _, test := range tests {
		input := test.Input
		if input.Name == files.Stdin && console.IsTerminal(os.Stdin) {
			return func() {}
		}
		if input.Live || input.Gzipped() {
			return con.StartProgress(label, console.UnknownTotal, console.Bytes)
		}
		total += input.Size
	}
	return con.StartProgress(label, max(1, total), console.Bytes)
}

// protectInputs returns an error if the path of -o leads to a file that isInput.
func protectInputs(path string, isInput func(fs.FileInfo) bool) error {
	info, err := os.Stat(path)
	if err == nil && path != "-" && info.Mode().IsRegular() && isInput(info) {
		return usageError("-o " + path + " would overwrite an input")
	}
	return nil
}

// withOutput calls write with the file that -o names. It keeps that file only if the run finishes.
func withOutput(
	ctx context.Context, path string, write func(out *safefile.Output) (exitCode, error),
) (exitCode, error) {
	out, err := safefile.CreateOutput(path)
	if err != nil {
		return 0, err
	}
	defer out.Abandon()
	code, err := write(out)
	switch {
	case err != nil:
		return 0, err
	case ctx.Err() != nil:
		return 0, ctx.Err()
	case code == exitUnfinished && out.Replaces():
		return 0, errors.New(path + " was not written, because the run did not finish")
	}
	return code, out.Commit()
}

func isTerminal(out *safefile.Output) bool { return out.Stdout() && console.IsTerminal(os.Stdout) }
