package roster

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The kinds of character. A word is a run of one kind.
const (
	separator = iota
	digit
	letter
	unspaced // a letter of a script that has no spaces, such as Chinese
)

func kindOf(r rune) int {
	switch {
	case unicode.IsDigit(r):
		return digit
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return letter
	}
	return separator
}

// Platforms drop the apostrophe of O'Brien from a file's name.
var apostrophes = strings.NewReplacer("'", "", "’", "")

// split returns the runs of one kind in some text, in lower case.
func split(text string, kindOf func(rune) int) (words []string) {
	text = strings.ToLower(apostrophes.Replace(norm.NFKC.String(text))) + " "
	start, kind := 0, separator
	for i, r := range text {
		if next := kindOf(r); next != kind {
			if kind != separator {
				words = append(words, text[start:i])
			}
			start, kind = i, next
		}
	}
	return words
}

func wordsOf(text string) []string { return split(text, kindOf) }

func isUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return kindOf(first) == unspaced
}

// The most words of a name or an id that are looked for side by side, and the most letters of a Chinese name.
const (
	maxWords   = 6
	maxLetters = 12
)

// A nameIndex finds the students whose names some text shows.
type nameIndex struct {
	byWord   map[string][]*Student // by the longest word of a name that has several
	byJoined map[string][]*Student // by the words run together, starting at any of them
}

func newNameIndex(students []*Student) nameIndex {
	index := nameIndex{map[string][]*Student{}, map[string][]*Student{}}
	for _, s := range students {
		if len(s.words) > 1 {
			longest := slices.MaxFunc(s.words, func(a, b string) int { return len(a) - len(b) })
			index.byWord[longest] = append(index.byWord[longest], s)
		}
		for first := range min(len(s.words), maxWords) {
			joined := strings.Join(slices.Concat(s.words[first:], s.words[:first]), "")
			index.byJoined[joined] = append(index.byJoined[joined], s)
		}
	}
	return index
}

// How well some text shows a name.
const (
	oneOfSeveralWords = iota + 1 // the name is one word, which may be there by chance
	partOfAWord                  // in a script with no spaces
	wholly
)

// find returns the names in some text. Of two names, one of which holds the other, only the longer counts.
func (index nameIndex) find(text string) map[*Student]int {
	words := wordsOf(text)
	found := map[*Student]int{}
	add := func(joined string, how int) {
		for _, s := range index.byJoined[joined] {
			isOneWord := len(s.words) == 1 && (!isUnspaced(joined) || utf8.RuneCountInString(joined) == 1)
			if isOneWord && len(words) > 1 {
				found[s] = max(found[s], oneOfSeveralWords)
			} else {
				found[s] = max(found[s], how)
			}
		}
	}
	for i, word := range words {
		for _, s := range index.byWord[word] {
			if hasAll(words, s.words) {
				found[s] = wholly
			}
		}
		for end := i + 1; end <= min(len(words), i+maxWords); end++ {
			add(strings.Join(words[i:end], ""), wholly)
		}
		if !isUnspaced(word) {
			continue
		}
		if i > 0 {
			add(word+words[i-1], wholly) // Moodle puts the given name first.
		}
		letters := []rune(word)
		for start := range letters {
			for end := start + 2; end <= min(len(letters), start+maxLetters); end++ {
				add(string(letters[start:end]), partOfAWord)
			}
		}
	}
	for s := range found {
		for other := range found {
			// Run together, Li Nan is Lin An too.
			isSplitElsewhere := areNamesakes(s, other) && hasAll(words, other.words) && !hasAll(words, s.words)
			if holds(other.words, s.words) || isSplitElsewhere && len(other.words) > 1 && !isUnspaced(s.words[0]) {
				delete(found, s)
			}
		}
	}
	return found
}

// hasAll reports whether some words include all the wanted ones, each as often as it is wanted.
func hasAll(words, wanted []string) bool {
	rest := slices.Clone(words)
	for _, word := range wanted {
		i := slices.Index(rest, word)
		if i < 0 {
			return false
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return true
}

// holds reports whether a name is another one and more.
func holds(name, part []string) bool {
	if isUnspaced(part[0]) {
		whole, inner := strings.Join(name, ""), strings.Join(part, "")
		return whole != inner && strings.Contains(whole, inner)
	}
	return len(name) > len(part) && hasAll(name, part)
}

func areNamesakes(a, b *Student) bool {
	return len(a.words) == len(b.words) && hasAll(a.words, b.words) ||
		strings.Join(a.words, "") == strings.Join(b.words, "")
}
