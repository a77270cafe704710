// Package files lists and opens the files that a path names, whether they are on disk, in an archive, or
// standard input. It only reads, and it does not know what a test or a submission is.
//
// [List] gives a single [File] or a [Tree] of them, and File.Open gives the content, decompressed.
// The package also compares names as people do: in natural order, and in any letter case.
package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/candyring/candyring/internal/files/archive"
)

// Stdin is the path that means standard input.
const Stdin = "-"

// A File is on disk, in an archive, or standard input.
type File struct {
	Name string // as the user would write it
	Path string // empty unless the file is on disk
	Size int64  // as stored; 0 if Live
	Live bool   // a pipe or a terminal: a read may wait, and the file can be read only once
	// Link is the name in its Tree that a link leads to, or Outside.
	// A link on disk is marked only if it is Untrusted.
	Link string
	// Unlisted is set if the entry is an Untrusted folder that could not be read.
	Unlisted error

	inArchive bool
	open      func() (io.ReadCloser, error)
}

func diskFile(path string, info fs.FileInfo) *File {
	f := &File{Name: path, Path: path, Live: !info.Mode().IsRegular()}
	flags := os.O_RDONLY
	if !f.Live {
		f.Size = info.Size()
		// This flag has no effect on a regular file. Without it, Go sets
		// it and clears it again, which is a third of the cost of a small file.
		flags |= syscall.O_NONBLOCK
	}
	f.open = func() (io.ReadCloser, error) { return os.OpenFile(path, flags, 0) }
	return f
}

func standardInput(info fs.FileInfo) *File {
	f := diskFile(Stdin, info)
	f.Path = ""
	f.open = func() (io.ReadCloser, error) { return os.Stdin, nil }
	return f
}

// brokenFile returns a file that fails when it is opened. It does no harm if nobody opens it.
func brokenFile(name string, err error) *File {
	return &File{Name: name, open: func() (io.ReadCloser, error) { return nil, err }}
}

// Regular returns the regular file at path, or nil if there is none.
func Regular(path string) *File {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return diskFile(path, info)
}

// IsFolder reports whether there is a folder at path.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Gzipped reports whether Open decompresses the file. Its content is then larger than Size.
func (f *File) Gzipped() bool { return HasSuffix(f.Name, ".gz") }

// Checksummed reports whether reading the file to its end would reveal any damage.
func (f *File) Checksummed() bool { return f.inArchive || f.Gzipped() }

// ContentSize returns the size of what Open gives, or 0 if that is not known.
func (f *File) ContentSize() int64 {
	if f.Gzipped() || f.Name == Stdin { // Part of standard input may have been read already.
		return 0
	}
	return f.Size
}

// withName puts a file's name before an error, without repeating a name that the error already has.
func withName(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		insideFolder := len(cause.Path) > len(name) && filepath.IsAbs(cause.Path) == filepath.IsAbs(name)
		if insideFolder && name != Stdin {
			name = cause.Path
		}
		err = cause.Err
	}
	return &ReadError{Name: name, Err: err}
}

// A ReadError says why a file's own bytes could not be had.
type ReadError struct {
	Name string
	Err  error
}

func (e *ReadError) Error() string { return e.Name + ": " + e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// Open returns the file's content, decompressed. Errors name the file. The content
// of a plain file on disk is also an io.ReaderAt and an io.Seeker.
func (f *File) Open() (io.ReadCloser, error) {
	stored, err := f.open()
	if err != nil {
		return nil, withName(f.Name, err)
	}
	c := &content{file: f, stored: stored, source: stored}
	system, isSystemFile := stored.(*os.File)
	if isSystemFile && f.Live {
		enlargePipe(system)
	}
	switch {
	case f.Gzipped():
		c.source, err = archive.Gunzip(stored)
		if err != nil {
			_ = c.Close()
			return nil, withName(f.Name, archive.Damaged(err))
		}
	// Files that the system makes up, as in /proc, have a size of 0 and cannot seek to their end.
	case isSystemFile && f.Size > 0:
		return plainContent{c, system}, nil
	}
	return c, nil
}

// content is an open File.
type content struct {
	file   *File
	stored io.Closer
	source io.Reader
	total  int64 // bytes read
}

func (c *content) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.total += int64(n)
	if c.total > archive.MaxUnpacked && c.file.Gzipped() {
		return n, withName(c.file.Name, archive.ErrUnpacked)
	}
	return n, c.explain(err)
}

func (c *content) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case c.file.Checksummed():
		err = archive.Damaged(err)
	}
	return withName(c.file.Name, err)
}

// Close leaves standard input open.
func (c *content) Close() error {
	if c.stored == os.Stdin {
		return nil
	}
	return c.stored.Close()
}

// plainContent is an open regular file that is not compressed.
type plainContent struct {
	*content
	system *os.File
}

func (c plainContent) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.system.ReadAt(p, offset)
	return n, c.explain(err)
}

func (c plainContent) Seek(offset int64, whence int) (int64, error) {
	offset, err := c.system.Seek(offset, whence)
	return offset, c.explain(err)
}
