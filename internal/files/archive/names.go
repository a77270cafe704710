package archive

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"path"
	"strings"
	"unicode/utf8"
)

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
