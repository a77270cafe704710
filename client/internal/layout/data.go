package layout

import (
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/client/internal/filename"
	"github.com/candyring/candyring/internal/lazy"
)

// WithoutGzip drops a final .gz, which any name of a test may have.
func WithoutGzip(name string) string {
	if filename.HasSuffix(name, ".gz") {
		return name[:len(name)-len(".gz")]
	}
	return name
}

// MayHoldData reports whether a name's extension suits an input.
// That of a source, a document or a backup does not.
func MayHoldData(name string) bool {
	ext := strings.TrimPrefix(filename.Fold(path.Ext(WithoutGzip(name))), ".")
	if slices.Contains([]string{"", "txt", "dat", "csv"}, ext) {
		return true
	}
	_, saysInput := UsualOpposite(ext)
	isTestNumber := filename.AllDigits(ext[:1]) // as in input.001 or candy.in.1a
	isTestLetter := len(ext) == 1 && filename.HasSuffix(WithoutGzip(name), ".in."+ext)
	return saysInput || isTestNumber || isTestLetter
}

// IsNumbered reports whether a file's own name has a number, and does not look like that of a copy.
func IsNumbered(name string) bool {
	base := path.Base(name)
	return strings.ContainsAny(base, filename.Digits) && !strings.ContainsAny(base, " (")
}

// IsNumberedInExtension is true of a name such as candy.in1. Its stem is that of all the other tests.
func IsNumberedInExtension(name string) bool {
	return strings.ContainsAny(path.Ext(WithoutGzip(name)), filename.Digits)
}

// LooksLikeTest reports whether a user would expect a file with this name to be part of a test.
func LooksLikeTest(name string) bool {
	name = path.Join(path.Base(path.Dir(name)), path.Base(name)) // Folders further up say little.
	_, saysInput := UsualOpposite(name)
	isPolygonAnswer := filename.AllDigits(strings.TrimSuffix(path.Base(name), ".a")) && path.Ext(name) == ".a"
	saysAnswer := hasWord(name, AnswerWords)
	hasExtension := MayHoldData(name) || hasWord(path.Ext(WithoutGzip(name)), AnswerWords)
	hasNumber := strings.ContainsAny(name, filename.Digits)
	return isPolygonAnswer || (saysInput || saysAnswer) && hasExtension && hasNumber
}

// Pattern returns a name without its numbers. The inputs of one set usually have one pattern.
func Pattern(name string) string { return testNumber().ReplaceAllString(filename.Fold(name), "0") }

var testNumber = lazy.Regexp(`\d+([a-z]\b)?`)

// IsOutput reports whether a name's extension is a word for answer.
func IsOutput(name string) bool {
	return slices.Contains(AnswerWords, strings.TrimPrefix(filename.Fold(path.Ext(WithoutGzip(name))), "."))
}
