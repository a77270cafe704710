package archive

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/mholt/archives"
)

const tarBlock = 512 // bytes

type tarFormat struct {
	compression archives.Compression // nil for none
}

func (f tarFormat) open(archive *io.SectionReader) (io.ReadCloser, error) {
	fromStart := io.NewSectionReader(archive, 0, archive.Size())
	if f.compression == nil {
		return io.NopCloser(fromStart), nil
	}
	return f.compression.OpenReader(bufio.NewReaderSize(fromStart, 64<<10))
}

// matches also returns the error if the start of the file cannot be decompressed.
func (f tarFormat) matches(ctx context.Context, archive *io.SectionReader) (bool, error) {
	stream, err := f.open(archive)
	if err != nil {
		return false, err
	}
	defer stream.Close()
	buffered := bufio.NewReader(stream)
	if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	match, _ := archives.Tar{}.Match(ctx, "", buffered)
	return match.ByStream, nil
}

func (f tarFormat) list(ctx context.Context, archive *io.SectionReader, x *index) error {
	unpacked, err := f.open(archive)
	if err != nil {
		return Damaged(err)
	}
	defer unpacked.Close()
	return f.read(ctx, unpacked, x)
}

func (f tarFormat) read(ctx context.Context, unpacked io.Reader, x *index) error {
	// The whole stream needs a limit too, because headers and padding are not part of any entry's size.
	const maxHeaders = 4 << 10 // bytes for each entry
	stream := &io.LimitedReader{R: unpacked, N: x.options.MaxUnpacked + MaxEntries*maxHeaders}
	err := f.addEntries(ctx, stream, x)
	if stream.N <= 0 {
		return TooLarge(x.options.MaxUnpacked)
	}
	return Damaged(err)
}

func (f tarFormat) addEntries(ctx context.Context, stream *io.LimitedReader, x *index) error {
	reader := tar.NewReader(stream)
	for {
		before := stream.N
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// With no checksum, only the block of zeros at the end shows that no entry is missing.
			if f.compression == nil && before-stream.N < tarBlock {
				return io.ErrUnexpectedEOF
			}
			_, err = io.Copy(io.Discard, stream) // The checksum comes after the last entry.
			if isPadding(err) {
				return nil
			}
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if err := addTarEntry(ctx, header, reader, x); err != nil {
			return err
		}
	}
}

func addTarEntry(ctx context.Context, header *tar.Header, content io.Reader, x *index) error {
	name, err := x.admit(x.decodeIfInvalid(header.Name), uint64(header.Size))
	target := x.decodeIfInvalid(header.Linkname)
	switch {
	case err != nil:
		return err
	case header.Typeflag == tar.TypeDir:
		x.folders = append(x.folders, name)
	case header.Typeflag == tar.TypeSymlink:
		x.addSymlink(name, target)
	case header.Typeflag == tar.TypeLink:
		x.addLink(name, target)
	case header.FileInfo().Mode().IsRegular():
		return x.unpack(ctx, name, content)
	}
	return nil
}
