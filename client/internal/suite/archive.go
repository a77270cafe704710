package suite

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"strings"
	"unicode/utf8"
)

const maxLinkHops = 40

// An index gathers an archive's entries, and holds them to the limits.
type index struct {
	archive  string
	files    tree
	links    map[string]string
	entries  int
	unpacked uint64
}

func (s *Suite) listArchive(name string, list func(*io.SectionReader, *index) error) (tree, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	s.archives = append(s.archives, file)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	x := &index{archive: name, files: tree{}, links: map[string]string{}}
	if err := list(io.NewSectionReader(file, 0, info.Size()), x); err != nil {
		return nil, err
	}
	x.resolveLinks()
	return x.files, nil
}

// admit counts an entry, and returns its name in the tree.
func (x *index) admit(name string, size uint64) (string, error) {
	x.entries++
	x.unpacked += min(size, maxUnpacked+1)
	switch {
	case x.entries > maxEntries:
		return "", errEntries
	case x.unpacked > maxUnpacked:
		return "", errUnpacked
	case len(name) > maxName:
		return "", fmt.Errorf("a name of more than %d bytes", maxName)
	}
	return cleanName(name), nil
}

// As when unpacking, a later entry replaces an earlier one of its name.
func (x *index) addFile(name string, size int64, open func() (io.ReadCloser, error)) {
	delete(x.links, name)
	x.files[name] = &File{Name: x.archive + "/" + name, Size: size, packed: true, open: open}
}

func (x *index) addLink(name, target string) {
	delete(x.files, name)
	x.links[name] = cleanName(target[:min(len(target), 2*maxName)])
}

func (x *index) resolveLinks() {
	resolved := tree{}
	for name, target := range x.links {
		for hops := 0; hops < maxLinkHops && x.links[target] != ""; hops++ {
			target = x.links[target]
		}
		file := *brokenFile("", errors.New("a link to no file in the archive"))
		if x.files[target] != nil {
			file = *x.files[target]
		}
		file.Name = x.archive + "/" + name
		resolved[name] = &file
	}
	maps.Copy(x.files, resolved)
}

// cleanName gives an entry's name forward slashes, and no way out of the archive.
func cleanName(name string) string {
	b, doubleByte := []byte(name), !utf8.ValidString(name)
	for i := 0; i < len(b); i++ {
		if doubleByte && b[i] >= utf8.RuneSelf {
			i++ // In GBK, Big5 and Shift JIS, the second byte of a character can be a backslash's.
		} else if b[i] == '\\' {
			b[i] = '/'
		}
	}
	return strings.TrimPrefix(path.Clean("/"+string(b)), "/")
}
