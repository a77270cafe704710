package archive

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"path"
	"strings"
	"unicode/utf8"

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

// decode converts a name from the encoding that the user gave. It keeps the bytes
// of a name that does not fit that encoding, so that different names stay different.
func (x *index) decode(name string) string {
	if x.options.NameEncoding == nil {
		return name
	}
	decoded, err := x.options.NameEncoding.NewDecoder().String(name)
	if err != nil || strings.ContainsRune(decoded, utf8.RuneError) {
		return name
	}
	return decoded
}

// decodeIfInvalid is for the formats that have no mark for UTF-8.
func (x *index) decodeIfInvalid(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return x.decode(name)
}

// zipName returns an entry's name, in UTF-8 if the zip or the user says what its encoding is.
func (x *index) zipName(entry *zip.File) string {
	const markedAsUTF8 = 1 << 11
	if entry.Flags&markedAsUTF8 != 0 {
		return entry.Name
	}
	if name, found := unicodePath(entry.Name, entry.Extra); found {
		return name
	}
	return x.decode(entry.Name)
}

// unicodePath looks for Info-ZIP's extra field. That holds a version, a checksum of the plain
// name, and the name in UTF-8. The checksum is wrong if a tool has renamed the entry since.
func unicodePath(plainName string, extra []byte) (name string, found bool) {
	const tag = 0x7075
	for len(extra) >= 4 {
		fieldTag := binary.LittleEndian.Uint16(extra)
		size := min(int(binary.LittleEndian.Uint16(extra[2:])), len(extra)-4)
		field := extra[4 : 4+size]
		extra = extra[4+size:]
		if fieldTag == tag && size > 5 && field[0] == 1 {
			isCurrent := binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(plainName))
			return string(field[5:]), isCurrent && utf8.Valid(field[5:])
		}
	}
	return "", false
}

// cleanName changes backslashes to slashes, and removes any part that would lead out of the archive.
func cleanName(name string) string {
	b := []byte(name)
	doubleByte := !utf8.ValidString(name)
	for i := 0; i < len(b); i++ {
		if doubleByte && b[i] >= utf8.RuneSelf {
			i++ // In GBK, Big5 and Shift JIS, the second byte of a character can equal a backslash.
		} else if b[i] == '\\' {
			b[i] = '/'
		}
	}
	return strings.TrimPrefix(path.Clean("/"+string(b)), "/")
}
