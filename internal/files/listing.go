package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files/archive"
	"github.com/candyring/candyring/internal/files/safefile"
)

// A Tree holds the files of a folder or an archive, by their paths within it. The paths have forward slashes.
type Tree map[string]*File

// A Listing is what one path names. Exactly one of Single and Tree is set.
type Listing struct {
	Single *File
	Tree   Tree
	// Folders has at least the Tree's empty folders, if it is an archive or Untrusted.
	Folders []string

	archive *archive.Archive
}

// Options say how to list a path.
type Options struct {
	// IsMinor is true of the folders on disk that matter too little to fail the listing.
	// They are listed only as far as that is easy.
	IsMinor func(name string) bool
	// Untrusted leaves the minor folders out, and marks the links in a folder on disk instead of following them.
	Untrusted bool
	// NameEncoding is that of the names that an archive does not mark as UTF-8. It may be nil.
	NameEncoding encoding.Encoding
}

// List looks at a file, a folder, an archive or Stdin. The caller must Close the listing.
func List(ctx context.Context, path string, options Options) (*Listing, error) {
	info, err := stat(path)
	l := new(Listing)
	switch {
	case err != nil:
	case path == Stdin:
		l.Single = standardInput(info)
	case info.IsDir():
		err = l.listFolder(path, options)
	case !info.Mode().IsRegular():
		l.Single = diskFile(path, info)
	default:
		err = l.openArchive(ctx, path, options.NameEncoding)
		// A file that may not be opened stays a file, and fails when it is read.
		if errors.Is(err, archive.ErrNotArchive) || errors.Is(err, fs.ErrPermission) {
			l.Single = diskFile(path, info)
			err = nil
		}
	}
	if err != nil {
		return nil, withName(path, err)
	}
	return l, nil
}

func (l *Listing) openArchive(ctx context.Context, path string, names encoding.Encoding) error {
	opened, err := archive.Open(ctx, path, names)
	if err != nil {
		return err
	}
	l.setArchive(path, opened)
	return nil
}

func (l *Listing) setArchive(path string, opened *archive.Archive) {
	l.archive = opened
	l.Folders = opened.Folders
	l.Tree = Tree{}
	for name, e := range opened.Entries {
		l.Tree[name] = &File{Name: path + "/" + name, Size: e.Size, Link: e.Link, inArchive: true, open: e.Open}
	}
}

// EncodingNote is for an archive whose names could not be decoded.
func EncodingNote(path string) string {
	return "some names in " + path + " are not UTF-8; give their encoding, as in --name-encoding gbk"
}

// Close closes the archive, if the listing is of one.
func (l *Listing) Close() {
	if l.archive != nil {
		l.archive.Close()
	}
}

// Same reports whether a path, which may be Stdin, leads to this file.
func Same(path string, file fs.FileInfo) bool {
	info, err := stat(path)
	return err == nil && os.SameFile(info, file)
}

func stat(path string) (fs.FileInfo, error) {
	if path == Stdin {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

// Unpack lists a file that is an archive, even one inside another archive. Neither the file nor its
// content may be larger than maxSize bytes.
// The error may be archive.ErrNotArchive. The caller must Close the listing.
func (f *File) Unpack(ctx context.Context, names encoding.Encoding, maxSize int64) (*Listing, error) {
	if f.Size > maxSize {
		return nil, archive.TooLarge(maxSize)
	}
	stored, err := f.open()
	if err != nil {
		return nil, withName(f.Name, err)
	}
	defer stored.Close()
	copied, err := safefile.CreateTemp()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(copied, io.LimitReader(stored, maxSize)); err != nil {
		_ = copied.Close()
		return nil, withName(f.Name, archive.Damaged(err))
	}
	opened, err := archive.Read(ctx, copied, f.Name, archive.Options{NameEncoding: names, MaxUnpacked: maxSize})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	l := new(Listing)
	l.setArchive(f.Name, opened)
	return l, nil
}
