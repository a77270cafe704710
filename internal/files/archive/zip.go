package archive

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// maxDirectory is needed because zip.NewReader loads the whole directory before we can count its entries.
const maxDirectory = 32 << 20

var errDirectory = fmt.Errorf("too many entries: their list takes more than %d MiB", maxDirectory>>20)

func listZip(archive *io.SectionReader, x *index) error {
	source := &limitedReaderAt{ReaderAt: archive, left: maxDirectory}
	reader, err := zip.NewReader(source, archive.Size())
	if errors.Is(err, errDirectory) {
		return errDirectory
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return Damaged(err)
	}
	source.left = unlimited
	for _, entry := range reader.File {
		name, err := x.admit(x.zipName(entry), entry.UncompressedSize64)
		if err != nil {
			return err
		}
		open := func() (io.ReadCloser, error) { return openEntry(entry) }
		mode := entry.Mode()
		switch {
		case mode.IsDir():
			x.folders = append(x.folders, name)
		case mode.IsRegular():
			x.addFile(name, int64(entry.UncompressedSize64), open)
		case mode&fs.ModeSymlink != 0:
			target, err := readLink(entry)
			if err != nil {
				return err
			}
			x.addSymlink(name, x.decodeIfInvalid(target))
		}
	}
	return nil
}

func openEntry(entry *zip.File) (io.ReadCloser, error) {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		return nil, errPassword
	}
	content, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, ErrMethod
	}
	if err != nil {
		return nil, Damaged(err)
	}
	return content, nil
}

func readLink(entry *zip.File) (string, error) {
	content, err := openEntry(entry)
	if err != nil {
		return "", err
	}
	defer content.Close()
	target, err := io.ReadAll(io.LimitReader(content, maxName))
	if err != nil {
		return "", Damaged(err)
	}
	return string(target), nil
}

const unlimited = -1

// A limitedReaderAt fails when it is asked for more bytes than are left.
type limitedReaderAt struct {
	io.ReaderAt
	left int
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left != unlimited {
		if len(p) > r.left {
			return 0, errDirectory
		}
		r.left -= len(p)
	}
	return r.ReaderAt.ReadAt(p, offset)
}
