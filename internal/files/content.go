package files

import (
	"errors"
	"io"
	"os"

	"github.com/candyring/candyring/internal/files/archive"
)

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
