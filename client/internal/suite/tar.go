package suite

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"path"
)

// A tar.gz can only be read from its start. Small entries are kept while it is
// listed, and it is read again for each of the others.
const (
	maxCached      = 64 << 20
	maxCachedEntry = 4 << 20
	maxReread      = 16 << 30
)

var errReread = errors.New("too many large files to read a tar.gz in place; unpack it, or make it a zip")

func listTar(archive *io.SectionReader, x *index) error {
	reader, stream, err := openTar(archive)
	if err != nil {
		return err
	}
	var cached, reread int64
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// The checksum comes after the last entry.
			_, err = io.Copy(io.Discard, stream)
			return tarError(err, stream)
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return tarError(err, stream)
		}
		name, err := x.admit(header.Name, uint64(header.Size))
		if err != nil {
			return err
		}
		switch {
		case header.Typeflag == tar.TypeSymlink:
			x.addLink(name, path.Join(path.Dir(name), header.Linkname))
		case header.Typeflag == tar.TypeLink:
			x.addLink(name, header.Linkname)
		case !header.FileInfo().Mode().IsRegular():
		case header.Size <= maxCachedEntry && cached+header.Size <= maxCached:
			data := make([]byte, header.Size)
			if _, err := io.ReadFull(reader, data); err != nil {
				return tarError(err, stream)
			}
			cached += header.Size
			x.addFile(name, header.Size, fromMemory(data))
		default:
			if reread += int64(x.unpacked); reread > maxReread {
				return errReread
			}
			ordinal := x.entries
			x.addFile(name, header.Size, func() (io.ReadCloser, error) { return seekTar(archive, ordinal) })
		}
	}
}

func openTar(archive *io.SectionReader) (*tar.Reader, *io.LimitedReader, error) {
	unzipped, err := gzip.NewReader(bufio.NewReaderSize(io.NewSectionReader(archive, 0, archive.Size()), 64<<10))
	if err != nil {
		return nil, nil, damaged(err)
	}
	// Headers and padding count towards no entry's size.
	stream := &io.LimitedReader{R: unzipped, N: maxUnpacked + maxEntries*4<<10}
	return tar.NewReader(stream), stream, nil
}

func tarError(err error, stream *io.LimitedReader) error {
	if stream.N <= 0 {
		return errUnpacked
	} else if err != nil {
		return damaged(err)
	}
	return nil
}

func seekTar(archive *io.SectionReader, ordinal int) (io.ReadCloser, error) {
	reader, _, err := openTar(archive)
	if err != nil {
		return nil, err
	}
	for range ordinal {
		if _, err := reader.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return nil, damaged(err)
		}
	}
	return io.NopCloser(reader), nil
}
