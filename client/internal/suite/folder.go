package suite

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type walker struct {
	files   tree
	entries int
}

func listFolder(root string) (tree, error) {
	w := walker{files: tree{}}
	return w.files, w.walk(root, "", nil)
}

// walk adds the files below dir. Above holds the real paths of the folders that led to it.
func (w *walker) walk(dir, prefix string, above []string) error {
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return err
	}
	resolved = strings.TrimSuffix(resolved, string(filepath.Separator)) + string(filepath.Separator)
	if slices.ContainsFunc(above, func(path string) bool { return strings.HasPrefix(path, resolved) }) {
		return nil // A link back up would never end.
	}
	names, err := w.readNames(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		switch info, err := os.Stat(path); {
		case err != nil:
			w.files[prefix+name] = brokenFile(path, err)
		case info.Mode().IsRegular():
			w.files[prefix+name] = diskFile(path, info)
		case !info.IsDir():
			w.files[prefix+name] = brokenFile(path, errors.New("not a regular file"))
		case !bystanderFolder(name):
			if err := w.walk(path, prefix+name+"/", append(above, resolved)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walker) readNames(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(maxEntries + 1)
	if w.entries += len(names); w.entries > maxEntries {
		return nil, errEntries
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, err
}

// regularFile returns the file at path, or nil.
func regularFile(path string) *File {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return diskFile(path, info)
}
