// Package archive lists and opens the files in a zip, a tar, a 7z or a rar, within limits on their number
// and size. It knows an archive by its content, and never writes an entry under its own name.
//
// [Open] returns an [Archive], whose entries can be read in any order and at the same time.
// A zip is read in place. The others can only be read in order, so they are unpacked once, to a spool.
package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/mholt/archives"
	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files/safefile"
)

// Limits on one archive.
const (
	MaxEntries  = 250_000
	MaxUnpacked = 4 << 30 // bytes
	maxName     = 1024    // bytes
)

// A LimitError says which limit an archive is past.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// The errors for an archive that is past the usual limits.
var (
	ErrEntries  error = LimitError(fmt.Sprintf("more than %d entries", MaxEntries))
	ErrUnpacked error = LimitError(fmt.Sprintf("more than %d GiB when unpacked", MaxUnpacked>>30))
	errName     error = LimitError(fmt.Sprintf("a name of more than %d bytes", maxName))
)

// TooLarge returns the error for an archive that unpacks to more than some bytes.
func TooLarge(limit int64) error {
	if limit == MaxUnpacked {
		return ErrUnpacked
	}
	return LimitError(fmt.Sprintf("more than %d MiB when unpacked", limit>>20))
}

// ErrNotArchive means that a file should be read as it is.
var ErrNotArchive = errors.New("not an archive")

// ErrMethod means that an archive is sound, but that we have no decoder for it.
var ErrMethod = errors.New("it is packed by a method that candy cannot read; unpack the archive first")

// ErrBrokenLink is the error of opening a link that leads to no entry.
var ErrBrokenLink = errors.New("a link to no file in the archive")

var errPassword = errors.New("it needs a password; unpack the archive first")

// An Archive is open until Close is called.
type Archive struct {
	// Entries holds the files by name. A name has forward slashes, and never leads out of the archive.
	Entries map[string]Entry
	// Folders lists the folders that have an entry of their own, as an empty one must.
	Folders []string
	file    *os.File
	spool   safefile.Spool
}

// An Entry is a file in an archive, or a link to such a file.
type Entry struct {
	Size int64
	Open func() (io.ReadCloser, error)
	Link string // the name of the entry that a link leads to in the end; empty for a file
}

// Options say how to read an archive.
type Options struct {
	// NameEncoding is that of the names that are not marked as UTF-8. If it is nil, their bytes are kept.
	NameEncoding encoding.Encoding
	// MaxUnpacked is in bytes, and at most the constant of that name.
	MaxUnpacked int64
}

// Open lists the archive at path, within the usual limits.
func Open(ctx context.Context, path string, names encoding.Encoding) (*Archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return Read(ctx, file, path, Options{NameEncoding: names, MaxUnpacked: MaxUnpacked})
}

// Read lists the archive in a file, which it takes over. The name is the one that the user knows.
func Read(ctx context.Context, file *os.File, name string, options Options) (*Archive, error) {
	a := &Archive{file: file}
	x := newIndex(options, &a.spool)
	if err := list(ctx, name, file, x); err != nil {
		a.Close()
		return nil, err
	}
	x.resolveLinks()
	a.Entries = x.files
	a.Folders = x.folders
	return a, nil
}

// Close closes the archive. Its entries can no longer be read.
func (a *Archive) Close() {
	_ = a.file.Close()
	a.spool.Close()
}

// Damaged explains an error that came from unpacking.
// It returns nil, or an error with a known cause, as it is.
func Damaged(err error) error {
	if cause, fromSystem := errors.AsType[*fs.PathError](err); fromSystem {
		return cause
	}
	_, isLimit := errors.AsType[LimitError](err)
	isKnown := errors.Is(err, ErrMethod) || errors.Is(err, safefile.ErrNoTemp)
	if err == nil || isLimit || isKnown || errors.Is(err, context.Canceled) {
		return err
	}
	// The cause is not wrapped. It may be io.EOF, which a caller would take for a normal end.
	return errors.New("a damaged or truncated archive: " + err.Error())
}

// list knows an archive by its content, and adds its entries to
// the index. The name matters only if the content is none that it knows.
func list(ctx context.Context, name string, file *os.File, x *index) error {
	content, err := whole(file)
	if err != nil {
		return err
	}
	start, err := io.ReadAll(io.NewSectionReader(content, 0, signatureSize))
	if err != nil {
		return err
	}
	var tar tarFormat
	for _, compression := range compressions {
		if hasSignature(start, compression) {
			tar.compression = compression
		}
	}
	name = strings.ToLower(name)
	isTar, unpackErr := tar.matches(ctx, content)
	switch {
	case hasSignature(start, archives.Zip{}):
		return listZip(content, x)
	case hasSignature(start, archives.SevenZip{}), hasSignature(start, archives.Rar{}):
		return listConverted(ctx, file, x)
	case isTar, strings.HasSuffix(name, ".tar.gz"), strings.HasSuffix(name, ".tgz"):
		return tar.list(ctx, content, x)
	case strings.HasSuffix(name, ".zip"): // A zip may start with anything, such as a program that unpacks it.
		return listZip(content, x)
	case tar.compression == nil, tar.compression == paddedGzip{} && strings.HasSuffix(name, ".gz"):
		return ErrNotArchive
	case unpackErr != nil:
		return fmt.Errorf("it cannot be unpacked as %s: %s", tar.compression.Extension(), unpackErr.Error())
	}
	return fmt.Errorf("it is compressed as %s, but holds no tar; "+
		"a single file may be compressed only by gzip, with a name that ends in .gz", tar.compression.Extension())
}

const signatureSize = 16 // bytes

func hasSignature(start []byte, format archives.Format) bool {
	match, _ := format.Match(context.Background(), "", bytes.NewReader(start))
	return match.ByStream
}

func is7z(content io.ReaderAt) bool {
	start, _ := io.ReadAll(io.NewSectionReader(content, 0, signatureSize))
	return hasSignature(start, archives.SevenZip{})
}

func whole(file *os.File) (*io.SectionReader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(file, 0, info.Size()), nil
}
