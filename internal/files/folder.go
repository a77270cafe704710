package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files/archive"
	"github.com/candyring/candyring/internal/pool"
)

// maxInMinorFolder is how many entries of a minor folder are looked at.
const maxInMinorFolder = 10_000

// Outside is the Link of a file that leads out of its tree, or nowhere.
const Outside = ".."

// A walker lists a folder on disk, and all the folders in it.
type walker struct {
	Options
	*Listing
}

// A folder is a place in a walk.
type folder struct {
	path      string
	prefix    string   // of its files' names in the tree
	realPaths []string // of the root, and of each folder from there down to this one
	isMinor   bool     // it is a minor folder, or lies in one
	remaining *int     // how many more entries may be read; a minor folder has its own count
}

func (l *Listing) listFolder(root string, options Options) error {
	l.Tree = Tree{}
	// A tree on disk has the same limit on entries as an archive.
	return walker{options, l}.walk(folder{path: root, remaining: new(archive.MaxEntries)})
}

func (w walker) walk(dir folder) error {
	entries, err := dir.read()
	if err != nil {
		return w.readFailed(dir, err)
	}
	if w.Untrusted && dir.prefix != "" {
		w.Folders = append(w.Folders, strings.TrimSuffix(dir.prefix, "/"))
	}
	// For a large folder, this takes long enough to use every core.
	found := make([]*File, len(entries))
	pool.For(len(entries), func(i int) { found[i] = statFile(filepath.Join(dir.path, entries[i].Name())) })

	// The links at the top of an untrusted folder are the user's own.
	trustsLinks := !w.Untrusted || dir.prefix == ""
	for i, entry := range entries {
		isLink := entry.Type()&fs.ModeSymlink != 0
		if file := found[i]; file != nil {
			if isLink && !trustsLinks {
				file.Link = dir.linkTarget(entry.Name())
			}
			w.Tree[dir.prefix+entry.Name()] = file
			continue
		}
		child := dir.child(entry.Name(), w.IsMinor(entry.Name()))
		switch {
		case isLink && (child.isMinor || !trustsLinks):
		case child.isMinor && (w.Untrusted || entry.Name() == ".git"):
		default:
			if err := w.walk(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// readFailed returns the error if it should end the walk.
func (w walker) readFailed(dir folder, err error) error {
	switch {
	case dir.isMinor:
		return nil
	case w.Untrusted && dir.prefix != "" && !errors.Is(err, archive.ErrEntries):
		file := brokenFile(dir.path, err)
		file.Unlisted = err
		w.Tree[dir.prefix+"?"] = file // It stands for whatever the folder holds.
		return nil
	}
	return err
}

func (f *folder) child(name string, isMinor bool) folder {
	child := *f
	child.path = filepath.Join(f.path, name)
	child.prefix += name + "/"
	if isMinor && !f.isMinor {
		child.isMinor = true
		child.remaining = new(maxInMinorFolder)
	}
	return child
}

// read returns the folder's entries. It returns none if a link has led back up, as that would never end.
func (f *folder) read() ([]fs.DirEntry, error) {
	own, err := realPath(f.path)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(f.realPaths, func(parent string) bool { return strings.HasPrefix(parent, own) }) {
		return nil, nil
	}
	f.realPaths = append(f.realPaths, own)
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	entries, err := opened.ReadDir(*f.remaining + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(entries) > *f.remaining && !f.isMinor {
		return nil, archive.ErrEntries
	}
	entries = entries[:min(len(entries), *f.remaining)]
	*f.remaining -= len(entries)
	return entries, nil
}

// linkTarget returns the name in the tree that a link leads to, if both lie in one folder of the root.
func (f *folder) linkTarget(name string) string {
	target, _ := filepath.EvalSymlinks(filepath.Join(f.realPaths[len(f.realPaths)-1], name))
	within, isInside := strings.CutPrefix(target, f.realPaths[1])
	if !isInside {
		return Outside
	}
	top, _, _ := strings.Cut(f.prefix, "/")
	return top + "/" + filepath.ToSlash(within)
}

// statFile returns nil for a folder.
func statFile(path string) *File {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return brokenFile(path, err)
	case info.IsDir():
		return nil
	case !info.Mode().IsRegular():
		return brokenFile(path, errors.New("not a regular file"))
	}
	return diskFile(path, info)
}

// realPath returns a folder's absolute path, with no links in it and with a separator at its end.
func realPath(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(path, separator) + separator, nil
}
