package build

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
)

// Files holds the contents of files by their names, which
// have forward slashes and never lead out of a folder.
type Files map[string][]byte

// Add keeps a file under its name. If that is taken, the file goes into a numbered folder.
// It returns the name that it used.
func (f Files) Add(name string, content []byte) string {
	free := name
	for n := 2; f.has(free); n++ {
		free = path.Join(fmt.Sprint(n), name)
	}
	f[free] = content
	return free
}

func (f Files) has(name string) bool {
	_, found := f[name]
	return found
}

// names returns the names in natural order.
func (f Files) names() []string { return slices.SortedFunc(maps.Keys(f), files.CompareNames) }

// copies returns the files that can start no program of their own. Such a file has the content of
// another, whose folder has everything that its own has. Of two equal copies, the first is kept.
func (f Files) copies() map[string]bool {
	folders := map[string]map[string]bool{} // the contents in each
	for name, content := range f {
		dir := path.Dir(name)
		if folders[dir] == nil {
			folders[dir] = map[string]bool{}
		}
		folders[dir][string(content)] = true
	}
	// With the fuller folders first, a copy always comes after the file that it repeats.
	names := f.names()
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(len(folders[path.Dir(b)]), len(folders[path.Dir(a)]))
	})
	copies := map[string]bool{}
	originals := map[string][]string{} // by content
	for _, name := range names {
		content := string(f[name])
		copies[name] = slices.ContainsFunc(originals[content], func(original string) bool {
			return isSubset(folders[path.Dir(name)], folders[path.Dir(original)])
		})
		if !copies[name] {
			originals[content] = append(originals[content], name)
		}
	}
	return copies
}

func isSubset(part, whole map[string]bool) bool {
	for key := range part {
		if !whole[key] {
			return false
		}
	}
	return true
}

// distance says how far another file's folder is from that of a file. Where a submission
// has several versions of a helper, a program gets the nearest, which is its own.
func distance(file, other string) int {
	from := strings.Split(file, "/")
	to := strings.Split(other, "/")
	from = from[:len(from)-1]
	to = to[:len(to)-1]
	shared := 0
	for shared < min(len(from), len(to)) && from[shared] == to[shared] {
		shared++
	}
	const stepUp = 1000 // Any folder below is nearer than one beside.
	return stepUp*(len(from)-shared) + len(to) - shared
}

// asPaths keeps a compiler from taking a name for a flag.
func asPaths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, "./"+name)
	}
	return paths
}

// save writes a file in a folder. The error is a *Failure if the name is at fault.
func save(root *os.Root, name string, content []byte) error {
	err := root.MkdirAll(path.Dir(name), 0o777)
	if err == nil {
		err = root.WriteFile(name, content, 0o666)
	}
	cause, _ := errors.AsType[syscall.Errno](err)
	faultsOfName := []syscall.Errno{
		syscall.ENAMETOOLONG, syscall.EINVAL, syscall.EILSEQ, syscall.EEXIST, syscall.EISDIR, syscall.ENOTDIR,
	}
	switch {
	case slices.Contains(faultsOfName, cause):
		return NewFailure(BadName, cause.Error(), name)
	case cause != 0:
		return safefile.ExplainTemp(cause)
	}
	return err
}
