package main

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files/safefile"
)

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
