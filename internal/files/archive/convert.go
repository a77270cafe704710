package archive

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/bodgit/sevenzip"
	"github.com/nwaples/rardecode/v2"

	"github.com/candyring/candyring/internal/reexec"
)

// converter is the role of a process that turns a 7z or a rar into a tar. The decoders of those formats
// trust the sizes in an archive, so a bad one can exhaust the memory. That must not end the command.
const converter reexec.Role = "candy-unpacker"

func init() { converter.Serve(convertStdin) }

// maxConverterMemory is in bytes. The largest preset of 7-Zip needs an eighth of it.
const maxConverterMemory = 2 << 30

// refusal starts a converter's message on standard error. Anything else there is a crash.
const refusal = "refused: "

// listConverted lists a 7z or a rar.
func listConverted(ctx context.Context, archive *os.File, x *index) error {
	var stderr strings.Builder
	cmd := converter.Command()
	cmd.Stdin = archive
	cmd.Stderr = &stderr
	converted, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	stop := func() { _ = cmd.Process.Kill() }
	defer context.AfterFunc(ctx, stop)()
	err = tarFormat{}.read(ctx, converted, x)
	if err != nil {
		stop()
	}
	_ = cmd.Wait()
	if cause, refused := strings.CutPrefix(stderr.String(), refusal); refused {
		if cause == ErrMethod.Error() {
			return ErrMethod
		}
		return errors.New(cause)
	}
	if stderr.Len() > 0 {
		return Damaged(fmt.Errorf("it crashed the decoder, or needs more than %d GiB", maxConverterMemory>>30))
	}
	return err
}

// convertStdin is all that a converter does. Its standard input is the archive's file. After
// a failure it leaves out the end of the tar, so the reader cannot take a part for the whole.
func convertStdin() {
	limitMemory(maxConverterMemory)
	if err := convert(os.Stdin, os.Stdout); err != nil {
		fmt.Fprint(os.Stderr, refusal, err)
	}
}

func convert(file *os.File, out io.Writer) error {
	archive, err := whole(file)
	if err != nil {
		return err
	}
	convertEntries := convertRar
	if is7z(archive) {
		convertEntries = convert7z
	}
	buffered := bufio.NewWriterSize(out, 64<<10)
	w := tar.NewWriter(buffered)
	if err := convertEntries(archive, w); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

// writeEntry writes a file, a folder, or a symbolic link whose content is its target.
func writeEntry(w *tar.Writer, name string, mode fs.FileMode, size int64, content io.Reader) error {
	switch {
	case mode.IsDir():
		return writeLink(w, tar.TypeDir, name, "")
	case mode&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(content, maxName))
		if err != nil {
			return err
		}
		return writeLink(w, tar.TypeSymlink, name, string(target))
	case size < 0 || size > MaxUnpacked:
		return ErrUnpacked
	}
	if err := w.WriteHeader(&tar.Header{Name: name, Size: size, Format: tar.FormatGNU}); err != nil {
		return err
	}
	_, err := io.Copy(w, content)
	return err
}

func writeLink(w *tar.Writer, kind byte, name, target string) error {
	return w.WriteHeader(&tar.Header{Typeflag: kind, Name: name, Linkname: target, Format: tar.FormatGNU})
}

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
