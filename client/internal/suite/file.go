package suite

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A File is on disk, in an archive, or standard input.
type File struct {
	Name string // as the user would write it
	Size int64  // as stored, and 0 if Live
	Live bool   // a pipe or a terminal: reading may wait, and works once

	path   string // if it is on disk
	packed bool   // it is in an archive
	open   func() (io.ReadCloser, error)
}

func diskFile(path string, info fs.FileInfo) *File {
	f := &File{Name: path, Live: !info.Mode().IsRegular(), path: path, open: func() (io.ReadCloser, error) { return os.Open(path) }}
	if !f.Live {
		f.Size = info.Size()
	}
	return f
}

func standardInput(info fs.FileInfo) *File {
	f := diskFile("-", info)
	f.path, f.open = "", func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), nil }
	return f
}

// brokenFile is one that has a name, and fails only if it is wanted.
func brokenFile(name string, err error) *File {
	return &File{Name: name, open: func() (io.ReadCloser, error) { return nil, err }}
}

// Compressed reports whether Open gives other bytes than are stored.
func (f *File) Compressed() bool { return hasSuffix(f.Name, ".gz") }

// Open returns the file's content, buffered and decompressed. Its errors name the file.
func (f *File) Open() (*Content, error) {
	stored, err := f.open()
	if err != nil {
		return nil, named(f.Name, err)
	}
	c := &Content{file: f, stored: stored, r: stored}
	if !f.Live {
		c.r = bufio.NewReaderSize(stored, int(min(f.Size+1, 128<<10)))
	}
	if f.Compressed() {
		if c.r, err = gzip.NewReader(c.r); err != nil {
			_ = stored.Close()
			return nil, named(f.Name, damaged(err))
		}
	}
	return c, nil
}

const maxKept = 64 << 20

// Keep reads standard input or a pipe into memory, so that it can be opened again.
func (f *File) Keep() error {
	if !f.Live && f.Name != "-" {
		return nil
	}
	stored, err := f.open()
	if err != nil {
		return named(f.Name, err)
	}
	defer stored.Close()
	data, err := io.ReadAll(io.LimitReader(stored, maxKept+1))
	if err == nil && len(data) > maxKept {
		err = fmt.Errorf("more than %d MiB from a pipe; save it as a file", maxKept>>20)
	}
	if err != nil {
		return named(f.Name, err)
	}
	f.Size, f.Live, f.open = int64(len(data)), false, fromMemory(data)
	return nil
}

func fromMemory(data []byte) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }
}

// Content is an open File.
type Content struct {
	file   *File
	stored io.Closer
	r      io.Reader
	read   int64
}

func (c *Content) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	switch c.read += int64(n); {
	case c.read > maxUnpacked && c.file.Compressed():
		return n, named(c.file.Name, errUnpacked)
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case c.checksummed():
		err = damaged(err)
	}
	return n, named(c.file.Name, err)
}

func (c *Content) checksummed() bool { return c.file.packed || c.file.Compressed() }

// Damage reads on to a checksum, if one is near, and returns its error. Call it
// when the text makes no sense, since that is how damage shows first.
func (c *Content) Damage() error {
	if !c.checksummed() || c.file.Live {
		return nil
	}
	_, err := io.Copy(io.Discard, io.LimitReader(c, maxKept))
	return err
}

// Close closes the file.
func (c *Content) Close() { _ = c.stored.Close() }

// damaged explains an error in unpacking.
func damaged(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); system {
		return err
	}
	// The cause is not wrapped: it may be io.EOF, which would pass for a proper end.
	return errors.New("a damaged or truncated archive: " + err.Error())
}
