package testset

import (
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// withoutGzip drops a final .gz, which any name of a test may have.
func withoutGzip(name string) string {
	if files.HasSuffix(name, ".gz") {
		return name[:len(name)-len(".gz")]
	}
	return name
}

// mayHoldData reports whether a name's extension suits an input.
// That of a source, a document or a backup does not.
func mayHoldData(name string) bool {
	ext := strings.TrimPrefix(files.FoldCase(path.Ext(withoutGzip(name))), ".")
	if slices.Contains([]string{"", "txt", "dat", "csv"}, ext) {
		return true
	}
	_, saysInput := usualOpposite(ext)
	isTestNumber := files.AllDigits(ext[:1]) // as in input.001 or candy.in.1a
	isTestLetter := len(ext) == 1 && files.HasSuffix(withoutGzip(name), ".in."+ext)
	return saysInput || isTestNumber || isTestLetter
}

// isNumbered reports whether a file's own name has a number, and does not look like that of a copy.
func isNumbered(name string) bool {
	base := path.Base(name)
	return strings.ContainsAny(base, files.Digits) && !strings.ContainsAny(base, " (")
}

// isNumberedInExtension is true of a name such as candy.in1. Its stem is that of all the other tests.
func isNumberedInExtension(name string) bool {
	return strings.ContainsAny(path.Ext(withoutGzip(name)), files.Digits)
}

// looksLikeTest reports whether a user would expect a file with this name to be part of a test.
func looksLikeTest(name string) bool {
	name = path.Join(path.Base(path.Dir(name)), path.Base(name)) // Folders further up say little.
	_, saysInput := usualOpposite(name)
	isPolygonAnswer := files.AllDigits(strings.TrimSuffix(path.Base(name), ".a")) && path.Ext(name) == ".a"
	saysAnswer := hasWord(name, answerWords)
	hasExtension := mayHoldData(name) || hasWord(path.Ext(withoutGzip(name)), answerWords)
	hasNumber := strings.ContainsAny(name, files.Digits)
	return isPolygonAnswer || (saysInput || saysAnswer) && hasExtension && hasNumber
}

// patternOf returns a name without its numbers. The inputs of one set usually have one pattern.
func patternOf(name string) string { return testNumber().ReplaceAllString(files.FoldCase(name), "0") }

var testNumber = lazyregexp.New(`\d+([a-z]\b)?`)

// hasAnswerExtension reports whether a name's extension is a word for answer.
func hasAnswerExtension(name string) bool {
	return slices.Contains(answerWords, strings.TrimPrefix(files.FoldCase(path.Ext(withoutGzip(name))), "."))
}
