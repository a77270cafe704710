package archive

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"

	"github.com/mholt/archives"
)

// paddedGzip is gzip that may be followed by zeros, however few.
type paddedGzip struct{ archives.Gz }

func (paddedGzip) OpenReader(r io.Reader) (io.ReadCloser, error) {
	content, err := Gunzip(r)
	return io.NopCloser(content), err
}

// Gunzip returns the content of a gzip file. It ignores zeros after the end, as gzip itself does.
func Gunzip(file io.Reader) (io.Reader, error) {
	source := bufio.NewReaderSize(file, 32<<10)
	member, err := gzip.NewReader(source)
	if err != nil {
		return nil, err
	}
	return &gzipReader{source: source, member: member}, nil
}

// A gzipReader reads one member of the file at a time, to look at what follows each.
type gzipReader struct {
	source *bufio.Reader
	member *gzip.Reader
}

func (r *gzipReader) Read(p []byte) (int, error) {
	for {
		r.member.Multistream(false)
		n, err := r.member.Read(p)
		switch {
		case !errors.Is(err, io.EOF):
			return n, err
		case n > 0:
			return n, nil
		}
		if err := r.skipZeros(); err != nil {
			return 0, err
		}
		if err := r.member.Reset(r.source); err != nil {
			return 0, err
		}
	}
}

// skipZeros returns io.EOF if the file has nothing else left.
func (r *gzipReader) skipZeros() error {
	for {
		b, err := r.source.ReadByte()
		if err != nil {
			return err
		}
		if b != 0 {
			return r.source.UnreadByte()
		}
	}
}
