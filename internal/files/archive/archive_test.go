package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mholt/archives"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/candyring/candyring/internal/files/archive"
	"github.com/candyring/candyring/internal/fixture"
)

// describe returns "name=content" for each file of an archive, or the error.
func describe(t *testing.T, path string, names encoding.Encoding) string {
	opened, err := archive.Open(t.Context(), path, names)
	if err != nil {
		return err.Error()
	}
	defer opened.Close()
	var got []string
	for _, name := range slices.Sorted(maps.Keys(opened.Entries)) {
		content, err := opened.Entries[name].Open()
		if err != nil {
			return err.Error()
		}
		text, _ := io.ReadAll(io.LimitReader(content, 100))
		got = append(got, name+"="+string(text))
	}
	return strings.Join(got, " ")
}

func plainTar(t *testing.T, names ...string) []byte {
	return fixture.Must(io.ReadAll(fixture.Must(archive.Gunzip(bytes.NewReader(fixture.Must(os.ReadFile(fixture.Tar(t, names...)))(t))))(t)))(t)
}

func compressed(t testing.TB, with archives.Compressor, content []byte) []byte {
	var b bytes.Buffer
	w := fixture.Must(with.OpenWriter(&b))(t)
	fixture.Must(w.Write(content))(t)
	fixture.Check(t, w.Close())
	return b.Bytes()
}

// storedRar returns an archive in the format of RAR 4, with no compression. Each file holds its own name.
func storedRar(t testing.TB, names ...string) []byte {
	le := binary.LittleEndian
	out := []byte("Rar!\x1a\x07\x00")
	block := func(kind byte, flags uint16, fields []byte) {
		header := le.AppendUint16(le.AppendUint16([]byte{kind}, flags), uint16(7+len(fields)))
		header = append(header, fields...)
		out = append(le.AppendUint16(out, uint16(crc32.ChecksumIEEE(header))), header...)
	}
	block(0x73, 0, make([]byte, 6))
	for _, name := range names {
		fields := fixture.Must(binary.Append(nil, le, struct {
			Packed, Unpacked uint32
			System           uint8
			Checksum, Time   uint32
			Version, Method  uint8
			NameSize         uint16
			Attributes       uint32
		}{uint32(len(name)), uint32(len(name)), 2, crc32.ChecksumIEEE([]byte(name)), 0, 20, '0', uint16(len(name)), 0x20}))(t)
		block(0x74, 0x8000, append(fields, name...))
		out = append(out, name...)
	}
	block(0x7b, 0, nil)
	return out
}

// The files in testdata were packed by 7-Zip, with -snl to keep a link. The password of locked.7z is "secret".
func sevenZip(t testing.TB, name string) []byte {
	return fixture.Must(os.ReadFile("testdata/" + name + ".7z"))(t)
}

func TestAnArchiveIsKnownByItsContent(t *testing.T) {
	const pair = "t/1.in=t/1.in t/1.out=t/1.out"
	const packed = "t/1.out=4 t/empty= t/link=4 t/样例.in=3 2 2 4"
	tarred := plainTar(t, "t/1.in", "t/1.out")
	gzipped := compressed(t, archives.Gz{}, tarred)
	for kind, c := range map[string]struct {
		content []byte
		want    string
	}{
		"zip":              {fixture.Must(os.ReadFile(fixture.Zip(t, "t/1.in", "t/1.out")))(t), pair},
		"tar":              {tarred, pair},
		"gzip":             {gzipped, pair},
		"gzip and a zero":  {append(slices.Clone(gzipped), 0), pair},
		"gzip and padding": {append(slices.Clone(gzipped), make([]byte, 10_000)...), pair},
		"two gzips":        {append(compressed(t, archives.Gz{}, tarred[:700]), compressed(t, archives.Gz{}, tarred[700:])...), pair},
		"bzip2":            {compressed(t, archives.Bz2{}, tarred), pair},
		"xz":               {compressed(t, archives.Xz{}, tarred), pair},
		"zstd":             {compressed(t, archives.Zstd{}, tarred), pair},
		"lz4":              {compressed(t, archives.Lz4{}, tarred), pair},
		"padded bzip2":     {append(compressed(t, archives.Bz2{}, tarred), make([]byte, 999)...), pair},
		"padded zstd":      {append(compressed(t, archives.Zstd{}, tarred), make([]byte, 999)...), pair},
		"padded lz4":       {append(compressed(t, archives.Lz4{}, tarred), make([]byte, 999)...), pair},
		"parallel zstd":    {append([]byte("\x50\x2a\x4d\x18\x00\x00\x00\x00"), compressed(t, archives.Zstd{}, tarred)...), pair},
		"rar":              {storedRar(t, "t/1.in", "t/1.out"), pair},
		"solid 7z":         {sevenZip(t, "solid"), packed},
		"stored 7z":        {sevenZip(t, "stored"), packed},
	} {
		for _, name := range []string{"tests", "t.zip", "t.gz"} {
			if got := describe(t, fixture.Save(t, name, c.content), nil); got != c.want {
				t.Errorf("%s as %s: got %s", kind, name, got)
			}
		}
	}
}

func TestOtherFilesAreNoArchives(t *testing.T) {
	text := []byte(strings.Repeat("3\n2 2 4\n", 200))
	for name, content := range map[string][]byte{
		"1.in": text, "1.rar": text, "empty": nil, "1.in.gz": compressed(t, archives.Gz{}, text), "2.in": []byte("\xff\xfe3\x00"),
	} {
		if _, err := archive.Open(t.Context(), fixture.Save(t, name, content), nil); !errors.Is(err, archive.ErrNotArchive) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALargeTarIsUnpackedOnceAndLeavesNothing(t *testing.T) {
	large := strings.Repeat("x", 5<<20)
	path := fixture.CustomTar(t, func(w *tar.Writer) {
		for _, name := range []string{"3", "2", "1"} {
			fixture.AddToTar(t, w, name, name+large)
		}
		fixture.Check(t, w.WriteHeader(&tar.Header{Name: "link", Typeflag: tar.TypeLink, Linkname: "2"}))
	})
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir+"/absent")
	if got := describe(t, path, nil); !strings.HasPrefix(got, "a temporary file is needed") {
		t.Errorf("got %s", got)
	}
	t.Setenv("TMPDIR", dir)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := archive.Open(ended, path, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	opened := fixture.Must(archive.Open(t.Context(), path, nil))(t)
	defer opened.Close()
	fixture.Check(t, os.Truncate(path, 0))
	for name, want := range map[string]string{"1": "1", "2": "2", "3": "3", "link": "2"} {
		if got := fixture.Must(io.ReadAll(fixture.Must(opened.Entries[name].Open())(t)))(t); string(got) != want+large {
			t.Errorf("%s starts with %.10q", name, got)
		}
	}
	if left := fixture.Must(os.ReadDir(dir))(t); len(left) > 0 {
		t.Errorf("%v would be left", left)
	}
}

func zipOf(t *testing.T, header zip.FileHeader) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	fixture.Must(w.CreateRaw(&header))(t)
	fixture.Check(t, w.Close())
	return fixture.Save(t, "t.zip", b.Bytes())
}

func TestNames(t *testing.T) {
	const gbk = "\xd1\xf9\x95\x5c" // Its last byte equals a backslash.
	unicodePath := func(plain string) []byte {
		field := binary.LittleEndian.AppendUint32([]byte("\x99\x99\x01\x00x"+"\x75\x70\x0b\x00\x01"), crc32.ChecksumIEEE([]byte(plain)))
		return append(field, "中文"...)
	}
	for _, c := range []struct {
		path           string
		plain, withGBK string
	}{
		{zipOf(t, zip.FileHeader{Name: gbk + `\1`}), gbk + "/1=", "样昞/1="},
		{zipOf(t, zip.FileHeader{Name: "样例", Flags: 1 << 11}), "样例=", "样例="},
		{zipOf(t, zip.FileHeader{Name: gbk, Extra: unicodePath(gbk)}), "中文=", "中文="},
		{zipOf(t, zip.FileHeader{Name: gbk, Extra: unicodePath("renamed")}), gbk + "=", "样昞="},
		{zipOf(t, zip.FileHeader{Name: "\xff\xff"}), "\xff\xff=", "\xff\xff="},
		{fixture.Tar(t, gbk, "例"), gbk + "=" + gbk + " 例=例", "例=例 样昞=" + gbk},
	} {
		if plain, withGBK := describe(t, c.path, nil), describe(t, c.path, simplifiedchinese.GBK); plain != c.plain || withGBK != c.withGBK {
			t.Errorf("got %q and %q, want %q and %q", plain, withGBK, c.plain, c.withGBK)
		}
	}
}

func TestBadArchives(t *testing.T) {
	tarBomb := fixture.CustomTar(t, func(w *tar.Writer) {
		fixture.Check(t, w.WriteHeader(&tar.Header{Name: "1.in", Size: archive.MaxUnpacked + 1}))
	})
	zipped := fixture.Must(os.ReadFile(fixture.Zip(t, "1.in")))(t)
	gzipped := fixture.Must(os.ReadFile(fixture.Tar(t, "1.in")))(t)
	tarred := plainTar(t, "1.in", "2.in")
	rar := storedRar(t, "1.in", "2.in")
	var longNames []string
	for i := range 32<<20/60_000 + 1 {
		longNames = append(longNames, fmt.Sprint(strings.Repeat("x", 60_000), i, ">"))
	}
	saved := func(content []byte) string { return fixture.Save(t, "t", content) }
	for i, c := range []struct{ path, want string }{
		{zipOf(t, zip.FileHeader{Name: "1.in", UncompressedSize64: archive.MaxUnpacked + 1}), "more than 4 GiB"},
		{tarBomb, "more than 4 GiB"},
		{fixture.Zip(t, make([]string, archive.MaxEntries+1)...), "more than 250000 entries"},
		{fixture.Zip(t, strings.Repeat("x", 1025)), "a name of more"},
		{saved(storedRar(t, strings.Repeat("x", 1025))), "a name of more"},
		{fixture.Zip(t, longNames...), "too many entries"},
		{fixture.Save(t, "t.zip", []byte("<html>")), "a damaged"},
		{fixture.Save(t, "t.tgz", nil), "a damaged"},
		{saved(zipped[:len(zipped)-9]), "a damaged"},
		{saved(gzipped[:len(gzipped)-4]), "a damaged"},
		{saved(append(gzipped, "\x00junk"...)), "a damaged"},
		{saved(tarred[:1024]), "a damaged"}, // just after the first entry
		{saved(rar[:len(rar)-9]), "a damaged"},
		{saved(append(rar[:len(rar)-8:len(rar)-8], "x"+string(rar[len(rar)-7:])...)), "a damaged"},
		{saved(sevenZip(t, "solid")[:100]), "a damaged"},
		{saved(bytes.Replace(sevenZip(t, "stored"), []byte("3 2 2 4"), []byte("3 2 2 6"), 1)), "a damaged"},
		{saved([]byte("\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00")), "it cannot be unpacked as .zst: window size"},
		// This claims 20 million files, whose list takes 2.4 GB: past the limit, and harmless without it.
		{saved(bytes.Replace(sevenZip(t, "stored"), []byte("\x00\x00\x05\x05"), []byte("\x00\x00\x05\xe1\x00\x2d\x31"), 1)), "a damaged or truncated archive: it crashed"},
		{saved(sevenZip(t, "deflate64")), "it is packed by a method"},
		{zipOf(t, zip.FileHeader{Name: "1.in", Method: 9}), "it is packed by a method"},
		{saved(sevenZip(t, "locked")), "it needs a password"},
		{saved(compressed(t, archives.Xz{}, []byte("3 2 2 4"))), "it is compressed as .xz"},
	} {
		if got := describe(t, c.path, nil); !strings.HasPrefix(got, c.want) {
			t.Errorf("%d: got %s, want %s", i, got, c.want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(sevenZip(f, "stored"))
	f.Add(storedRar(f, "../a", `b\c`))
	f.Add(append(compressed(f, archives.Gz{}, make([]byte, 1024)), 0))
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	fixture.Must(w.CreateRaw(&zip.FileHeader{Name: "", Extra: []byte("\x75\x70\x09\x00\x01\x00\x00\x00\x00../a")}))(f)
	fixture.Check(f, w.Close())
	f.Add(b.Bytes())
	f.Fuzz(func(t *testing.T, content []byte) {
		opened, err := archive.Open(t.Context(), fixture.Save(t, "t.tgz", content), simplifiedchinese.GBK)
		if err != nil {
			return
		}
		defer opened.Close()
		for name := range opened.Entries {
			if strings.HasPrefix(name, "/") || strings.Contains("/"+name+"/", "/../") {
				t.Errorf("%q leads out", name)
			}
		}
	})
}
