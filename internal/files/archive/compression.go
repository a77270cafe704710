package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mholt/archives"
	"github.com/pierrec/lz4/v4"
)

// compressions are those that a tar may have. The library knows more, but some
// of those have no signature, so it could take an ordinary text for one of them.
var compressions = []archives.Compression{
	paddedGzip{}, standardBzip2{}, archives.Xz{}, anyZstd{}, archives.Lz4{},
}

// isPadding reports whether a decompressor failed only on what follows
// its stream, after the checksum. The tar of macOS writes zeros there.
func isPadding(err error) bool {
	return errors.Is(err, zstd.ErrMagicMismatch) ||
		errors.Is(err, lz4.ErrInvalidFrame) ||
		errors.Is(err, bzip2.StructuralError("bad magic value in continuation file"))
}

// standardBzip2 uses the standard library, whose error for padding can be told from others.
type standardBzip2 struct{ archives.Bz2 }

func (standardBzip2) OpenReader(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(r)), nil
}

// anyZstd also knows the files of pzstd, which start with a frame that is skipped.
type anyZstd struct{ archives.Zstd }

func (z anyZstd) Match(ctx context.Context, name string, start io.Reader) (archives.MatchResult, error) {
	signature, _ := io.ReadAll(io.LimitReader(start, 4))
	if string(signature) == "\x50\x2a\x4d\x18" {
		return archives.MatchResult{ByStream: true}, nil
	}
	return z.Zstd.Match(ctx, name, bytes.NewReader(signature))
}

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
