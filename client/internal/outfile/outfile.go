// Package outfile writes a file so that it appears whole or not at all.
package outfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A File takes the place of the one at its path when it is committed. Standard
// output, a pipe or a device is written to as it goes, and never replaced.
type File struct {
	file   *os.File
	path   string
	target string // what file is renamed to, if it is temporary
}

// Create starts the file at path. "" and "-" are standard output.
func Create(path string) (*File, error) {
	if path == "" || path == "-" {
		return &File{file: os.Stdout, path: "standard output"}, nil
	}
	f := &File{path: path}
	info, err := os.Stat(path)
	if stdout, _ := os.Stdout.Stat(); err == nil && os.SameFile(info, stdout) {
		f.file = os.Stdout
		return f, nil
	} else if err == nil && !info.Mode().IsRegular() {
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return f, f.named(err)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, f.named(err)
	}
	f.target = linkedTo(path)
	dir, _ := filepath.Split(f.target)
	temporary := dir + ".candy-" + rand.Text()
	if f.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, f.named(err)
	}
	if info != nil {
		_ = f.file.Chmod(info.Mode().Perm()) // Some file systems have no modes.
	}
	return f, nil
}

// linkedTo follows links, which are to stay, to a file that need not exist yet.
func linkedTo(path string) string {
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
func (f *File) Stdout() bool { return f.file == os.Stdout }

// Replaces reports whether what is written takes effect only on Commit.
func (f *File) Replaces() bool { return f.target != "" }

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.named(err)
}

// Commit puts the file in its place.
func (f *File) Commit() error {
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
func (f *File) Abandon() {
	if !f.Stdout() {
		_ = f.file.Close()
	}
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

// named shows the user's path in an error, not the temporary one.
func (f *File) named(err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "writing", Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
}
