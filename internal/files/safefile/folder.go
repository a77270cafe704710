package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// AddAll writes files in a folder, by their paths within it. It writes all of them or none, and overwrites
// nothing. The files are written under a hidden name first. A folder that is new then appears in one step.
func AddAll(ctx context.Context, dir string, files map[string][]byte) error {
	return Supersede(ctx, dir, nil, "", files)
}

// Supersede is AddAll, but once all the new files are written, the
// folder's entries with the old names move to the new folder keepIn.
func Supersede(
	ctx context.Context, dir string, oldNames []string, keepIn string, files map[string][]byte,
) error {
	stage, newPart, err := makeStage(dir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	fresh := filepath.Join(stage, "new")
	for name, content := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := writeWithFolders(filepath.Join(fresh, newPart, name), content); err != nil {
			return writeError(filepath.Join(dir, name), err)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	var removals []move
	for _, name := range oldNames {
		removals = append(removals, move{filepath.Join(dir, name), filepath.Join(keepIn, name)})
	}
	if len(removals) > 0 {
		if err := os.MkdirAll(keepIn, 0o777); err != nil {
			return writeError(keepIn, err)
		}
		defer os.Remove(keepIn) // That succeeds only if it is empty, after a failure.
	}
	if err := moveAll(removals); err != nil {
		return err
	}
	moves, err := planMoves(fresh, filepath.Dir(stage))
	if err == nil {
		err = moveAll(moves)
	}
	if err != nil {
		undo(removals)
	}
	return err
}

// CheckWritable returns the error that AddAll would meet at its start.
func CheckWritable(dir string) error {
	stage, _, err := makeStage(dir)
	if err != nil {
		return err
	}
	return os.Remove(stage)
}

// makeStage makes a hidden folder in the one that prepareParent returns.
func makeStage(dir string) (stage, newPart string, err error) {
	parent, newPart, err := prepareParent(filepath.Clean(dir))
	if err == nil {
		stage, err = os.MkdirTemp(parent, temporaryPrefix)
	}
	return stage, newPart, writeError(dir, err)
}

// prepareParent returns a folder that exists, and the name in it that leads to dir. That name may be empty.
func prepareParent(dir string) (parent, newPart string, err error) {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return dir, "", err
	}
	parent = filepath.Dir(dir)
	return parent, filepath.Base(dir), os.MkdirAll(parent, 0o777)
}

func writeWithFolders(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

type move struct{ from, to string }

// planMoves returns the fewest moves that bring the content of one folder into another.
func planMoves(from, to string) ([]move, error) {
	entries, err := os.ReadDir(from)
	if err != nil {
		return nil, err
	}
	var moves []move
	for _, entry := range entries {
		m := move{filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())}
		_, err := os.Lstat(m.to)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			moves = append(moves, m)
		case err != nil:
			return nil, writeError(m.to, err)
		case !entry.IsDir():
			return nil, fmt.Errorf("%s exists, and is not overwritten; choose another folder", m.to)
		default:
			inner, err := planMoves(m.from, m.to)
			if err != nil {
				return nil, err
			}
			moves = append(moves, inner...)
		}
	}
	return moves, nil
}

func moveAll(moves []move) error {
	for i, m := range moves {
		if err := os.Rename(m.from, m.to); err != nil {
			undo(moves[:i])
			return writeError(m.to, err)
		}
	}
	return nil
}

func undo(moves []move) {
	for _, m := range moves {
		_ = os.Rename(m.to, m.from)
	}
}
