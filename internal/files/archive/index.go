package archive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"path"

	"github.com/candyring/candyring/internal/files/safefile"
)

const maxLinkHops = 40

// An index collects an archive's entries, and checks them against the limits.
type index struct {
	files    map[string]Entry
	links    map[string]string // the target of each link
	folders  []string
	entries  int    // of every kind
	unpacked uint64 // bytes

	options Options
	spool   *safefile.Spool
	buffer  []byte
}

func newIndex(options Options, spool *safefile.Spool) *index {
	return &index{files: map[string]Entry{}, links: map[string]string{}, options: options, spool: spool}
}

// admit counts an entry towards the limits, and returns its clean name.
func (x *index) admit(name string, size uint64) (string, error) {
	x.entries++
	x.unpacked += min(size, MaxUnpacked+1)
	switch {
	case x.entries > MaxEntries:
		return "", ErrEntries
	case x.unpacked > uint64(x.options.MaxUnpacked):
		return "", TooLarge(x.options.MaxUnpacked)
	case len(name) > maxName:
		return "", errName
	}
	return cleanName(name), nil
}

// addFile replaces any earlier entry with the same name, as unpacking would.
func (x *index) addFile(name string, size int64, open func() (io.ReadCloser, error)) {
	delete(x.links, name)
	x.files[name] = Entry{Size: size, Open: open}
}

// unpack adds a file whose content can only be read now.
func (x *index) unpack(ctx context.Context, name string, content io.Reader) error {
	if x.buffer == nil {
		x.buffer = make([]byte, 64<<10)
	}
	spool := x.spool
	from := spool.Size()
	for {
		n, readErr := content.Read(x.buffer)
		if _, err := spool.Write(x.buffer[:n]); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			break
		}
		if err := cmp.Or(ctx.Err(), readErr); err != nil {
			return err
		}
	}
	to := spool.Size()
	x.addFile(name, to-from, func() (io.ReadCloser, error) { return io.NopCloser(spool.Section(from, to)), nil })
	return nil
}

// addSymlink takes a target that is relative to the link's folder.
func (x *index) addSymlink(name, target string) { x.addLink(name, path.Join(path.Dir(name), target)) }

// addLink takes a target that is relative to the top of the archive.
func (x *index) addLink(name, target string) {
	delete(x.files, name)
	x.links[name] = cleanName(target[:min(len(target), 2*maxName)])
}

// resolveLinks adds each link to the files. A link that leads to no file fails when it is opened.
func (x *index) resolveLinks() {
	resolved := map[string]Entry{}
	for name, target := range x.links {
		for hops := 0; hops < maxLinkHops && x.links[target] != ""; hops++ {
			target = x.links[target]
		}
		entry, found := x.files[target]
		if !found {
			entry.Open = openBrokenLink
		}
		entry.Link = target
		resolved[name] = entry
	}
	maps.Copy(x.files, resolved)
}

func openBrokenLink() (io.ReadCloser, error) { return nil, ErrBrokenLink }
