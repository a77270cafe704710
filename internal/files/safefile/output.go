// Package safefile writes files so that a failure or an interruption loses nothing.
//
// An [Output] replaces its file only on Commit. [AddAll] and [Supersede] write many files in a
// folder, all of them or none. [CreateTemp] and [Spool] give temporary space that
// the system frees even if the process is killed.
package safefile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// temporaryPrefix starts the name of whatever is not finished yet.
const temporaryPrefix = ".candy-"

// An Output replaces the file at its path when it is committed. The exceptions are standard
// output, a pipe and a device: they are written to directly, and never replaced.
type Output struct {
	file   *os.File
	path   string
	target string // the name that file gets on Commit; empty unless file is temporary
}

// CreateOutput starts the file at path. "" and "-" are standard output.
func CreateOutput(path string) (*Output, error) {
	if path == "" || path == "-" {
		return &Output{file: os.Stdout, path: "standard output"}, nil
	}
	f := &Output{path: path}
	stdout, _ := os.Stdout.Stat()
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = f.createTemporary()
	case err != nil:
	case os.SameFile(old, stdout):
		f.file = os.Stdout
	case !old.Mode().IsRegular():
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	default:
		err = f.createTemporary()
		if err == nil {
			_ = f.file.Chmod(old.Mode().Perm()) // Some file systems have no modes.
		}
	}
	if err != nil {
		return nil, f.named(err)
	}
	return f, nil
}

func (f *Output) createTemporary() (err error) {
	f.target = followLinks(f.path)
	dir, _ := filepath.Split(f.target)
	f.file, err = os.OpenFile(dir+temporaryPrefix+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return err
}

// followLinks returns the file that a link leads to, so that the link itself is not replaced.
// Unlike filepath.EvalSymlinks, it works if that file does not exist yet.
func followLinks(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
}

// Stdout reports whether the file is standard output.
func (f *Output) Stdout() bool { return f.file == os.Stdout }

// Replaces reports whether what is written takes effect only on Commit.
func (f *Output) Replaces() bool { return f.target != "" }

func (f *Output) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.named(err)
}

// Commit puts the file in its place.
func (f *Output) Commit() error {
	if f.Stdout() {
		return nil
	}
	err := f.file.Close()
	if err == nil && f.target != "" {
		err = os.Rename(f.file.Name(), f.target)
	}
	if err == nil {
		f.target = ""
	}
	return f.named(err)
}

// Abandon leaves the old file as it was. After Commit it does nothing.
func (f *Output) Abandon() {
	if !f.Stdout() {
		_ = f.file.Close()
	}
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

func (f *Output) named(err error) error { return writeError(f.path, err) }

// writeError shows the user's path in an error, not the temporary one.
func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "writing", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
}
