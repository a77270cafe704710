package archive

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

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
