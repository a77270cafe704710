package archive

import (
	"archive/tar"
	"errors"
	"hash/crc32"
	"io"
	"strings"

	"github.com/bodgit/sevenzip"
)

func convert7z(archive *io.SectionReader, w *tar.Writer) error {
	err := write7zEntries(archive, w)
	if cause, ok := errors.AsType[*sevenzip.ReadError](err); ok && cause.Encrypted {
		return errPassword
	}
	// The library does not export this error.
	if err != nil && strings.HasSuffix(err.Error(), "unsupported compression algorithm") {
		return ErrMethod
	}
	return Damaged(err)
}

func write7zEntries(archive *io.SectionReader, w *tar.Writer) error {
	reader, err := sevenzip.NewReader(archive, archive.Size())
	if err != nil {
		return err
	}
	// All the sizes are known at the start, so an archive past the limits is refused before any work.
	sizes := newIndex(Options{MaxUnpacked: MaxUnpacked}, nil)
	for _, entry := range reader.File {
		if _, err := sizes.admit(entry.Name, entry.UncompressedSize); err != nil {
			return err
		}
	}
	for _, entry := range reader.File {
		if err := write7zEntry(entry, w); err != nil {
			return err
		}
	}
	return nil
}

func write7zEntry(entry *sevenzip.File, w *tar.Writer) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	checksum := crc32.NewIEEE() // The library leaves this to its caller.
	err = writeEntry(w, entry.Name, entry.Mode(), int64(entry.UncompressedSize), io.TeeReader(content, checksum))
	if err == nil && entry.CRC32 != 0 && entry.CRC32 != checksum.Sum32() {
		return errors.New("a wrong checksum for " + entry.Name)
	}
	return err
}
