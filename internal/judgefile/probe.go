package judgefile

import (
	"bytes"
	"io"
	"slices"

	"github.com/candyring/candyring/internal/candy"
)

// probeSize is enough text for the largest case, in bytes.
const probeSize = 256 << 10

// StartsWithNumber reports whether a file's first character, after any white space, is a digit.
func StartsWithNumber(file io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(NewText(file), 1<<10))
	return bytes.IndexFunc(bytes.TrimSpace(start), isDigit) == 0
}

// StartsWithCase reports whether a file starts with a whole case in some format.
// The case may be out of limits.
func StartsWithCase(file io.Reader) bool {
	start, err := io.ReadAll(io.LimitReader(file, probeSize))
	if err != nil {
		return false
	}
	text, _ := AppendText(nil, start)
	isWhole := len(start) < probeSize
	return slices.ContainsFunc(Formats, func(format *Format) bool {
		return startsWithCase(text, isWhole, format)
	})
}

func startsWithCase(text []byte, isWhole bool, format *Format) bool {
	var f Framer
	var b Block
	f.Start(Options{
		Dialect: Dialect{Format: format, Limits: candy.Extended},
		Refused: func([]*Error) {},
		Note:    func(*Error) {},
	}, "")
	// The chunks are small, because the first line of most files settles the matter.
	for chunk := range slices.Chunk(text, 1<<10) {
		b.Reset()
		err := f.Frame(&b, b.Lex(chunk))
		if err != nil || f.file.cases > 0 {
			return f.file.cases > 0
		}
	}
	if isWhole {
		_ = f.Finish(&b, nil)
	}
	return f.file.cases > 0
}
