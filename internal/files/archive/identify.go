package archive

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mholt/archives"
)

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
