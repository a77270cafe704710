package archive

import (
	"archive/tar"
	"errors"
	"io"

	"github.com/nwaples/rardecode/v2"
)

func convertRar(archive *io.SectionReader, w *tar.Writer) error {
	err := writeRarEntries(archive, w)
	switch {
	case errors.Is(err, rardecode.ErrArchiveEncrypted), errors.Is(err, rardecode.ErrArchivedFileEncrypted):
		return errPassword
	case errors.Is(err, rardecode.ErrUnknownDecoder), errors.Is(err, rardecode.ErrUnsupportedDecoder):
		return ErrMethod
	case errors.Is(err, rardecode.ErrFileNameRequired), errors.Is(err, rardecode.ErrMultiVolume):
		return errors.New("it is one volume of several; unpack the archive first")
	}
	return Damaged(err)
}

func writeRarEntries(archive *io.SectionReader, w *tar.Writer) error {
	reader, err := rardecode.NewReader(archive)
	if err != nil {
		return err
	}
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := writeRarEntry(header, reader, w); err != nil {
			return err
		}
	}
}

func writeRarEntry(header *rardecode.FileHeader, content io.Reader, w *tar.Writer) error {
	switch {
	case header.UnKnownSize:
		return errors.New("no size is given for " + header.Name)
	case header.LinkType == rardecode.LinkTypeNone:
		return writeEntry(w, header.Name, header.Mode(), header.UnPackedSize, content)
	case header.LinkType == rardecode.LinkTypeHardLink || header.LinkType == rardecode.LinkTypeFileCopy:
		return writeLink(w, tar.TypeLink, header.Name, header.LinkTarget)
	}
	return writeLink(w, tar.TypeSymlink, header.Name, header.LinkTarget)
}
