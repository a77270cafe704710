package testset

import (
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// The general rule: an input's name and its answer's name
// differ only by a word for input and a word for answer.

// inputWords has the usual opposite of each word. A word comes before any that it starts with.
var inputWords = []struct{ word, opposite string }{
	{"inputs", "outputs"}, {"input", "output"}, {"inp", "out"}, {"in", "out"},
	{"stdin", "stdout"}, {"输入", "输出"},
}

// answerWords lists the words for answer. If several files fit an input, the earliest word wins.
var answerWords = []string{
	"ans", "out", "output", "outputs", "ou", "answer", "answers",
	"expected", "stdout", "ok", "sol", "res", "输出", "答案",
}

// answerWordsIn returns the answerWords that occur in some names. No other word needs to be tried among them.
func answerWordsIn(names []string) []string {
	all := files.FoldCase(strings.Join(names, "/"))
	return slices.DeleteFunc(slices.Clone(answerWords), func(word string) bool {
		return !strings.Contains(all, word)
	})
}

// A slot is the place of a word for input in a name.
type slot struct {
	from, to int
	opposite string
	// standsAlone is false for the end of a longer word.
	// That is a word for input in "datain", but not in "main".
	standsAlone bool
}

// slotsOf returns the words for input in a name, the last first.
func slotsOf(name string) (slots []slot) {
	folded := files.FoldCase(name)
	for from := 0; from < len(name); from++ {
		for _, input := range inputWords {
			to := from + len(input.word)
			if strings.HasPrefix(folded[from:], input.word) && isBoundary(name, to) {
				slots = append(slots, slot{from, to, input.opposite, isBoundary(name, from)})
				from = to - 1
				break
			}
		}
	}
	slices.Reverse(slots)
	return slots
}

// isBoundary reports whether a word can start or end at an offset, as in "a_b", "a1" or "aB".
func isBoundary(name string, at int) bool {
	isLower := func(i int) bool { return 0 <= i && i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	isUpper := func(i int) bool { return 0 <= i && i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
	endsLetter := isLower(at-1) || isUpper(at-1)
	return !endsLetter || !isLower(at) && !isUpper(at) || isLower(at-1) && isUpper(at)
}

// hasWord reports whether one of some words stands alone in a name.
func hasWord(name string, words []string) bool {
	folded := files.FoldCase(name)
	for from := range len(name) {
		for _, word := range words {
			if strings.HasPrefix(folded[from:], word) && isBoundary(name, from) && isBoundary(name, from+len(word)) {
				return true
			}
		}
	}
	return false
}

// replace puts a word in the slot, in the letter case of the word that was there.
func (s slot) replace(name, word string) string {
	old := name[s.from:s.to]
	word = inCaseOf(old, word)
	if 'A' <= old[0] && old[0] <= 'Z' && 'a' <= word[0] && word[0] <= 'z' {
		word = strings.ToUpper(word[:1]) + word[1:]
	}
	return name[:s.from] + word + name[s.to:]
}

// opposites returns the names that have one of the words in the place of one word for input.
func opposites(name string, words []string) (names []string) {
	if len(words) == 0 {
		return nil
	}
	for _, s := range slotsOf(name) {
		for _, word := range words {
			names = append(names, s.replace(name, word))
		}
	}
	return names
}

// usualOpposite replaces the last word for input that stands alone. It returns false if the name has none.
func usualOpposite(name string) (string, bool) {
	for _, s := range slotsOf(name) {
		if s.standsAlone {
			return s.replace(name, s.opposite), true
		}
	}
	return name, false
}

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
