package roster

import (
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// A spreadsheet may save a whole number as 1001.0 or 2.023010001E9.
var savedNumber = lazyregexp.New(`^\d+(\.0+|(\.\d+)?[Ee]\+?\d\d?)$`)

// plainID leaves out what spreadsheets and platforms add to an id.
func plainID(cell string) string {
	id := strings.Trim(cell, `#'="`)
	if savedNumber().MatchString(id) {
		number, _ := strconv.ParseFloat(id, 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return id
}

// idWordsOf keeps letters and digits together, as in k17.
func idWordsOf(text string) []string {
	return split(text, func(r rune) int {
		if kind := kindOf(r); kind != digit {
			return kind
		}
		return letter
	})
}

// idKey leaves out the zeros that a spreadsheet drops.
func idKey(words ...string) string {
	key := strings.Join(words, " ")
	if files.AllDigits(key) {
		return strings.TrimLeft(key, "0")
	}
	return key
}

// An idIndex finds the students whose ids some text shows.
type idIndex map[string][]*Student

func newIDIndex(students []*Student) idIndex {
	index := idIndex{}
	for _, s := range students {
		index[s.idKey] = append(index[s.idKey], s)
	}
	delete(index, "")
	return index
}

// How well a contestant shows an id.
const (
	besideOtherWords = iota + 1 // it is short, and may be there by chance, as in lab_3
	asAWord                     // it is the whole name, or it has letters
	surely
)

const (
	sureDigits = 6
	// tinyLength is that of an id which a student's own files may have too, as 1.c or q2.c does.
	tinyLength = 2
)

func (index idIndex) find(p Person) map[*Student]int {
	found := map[*Student]int{}
	words := idWordsOf(p.Name)
	add := func(text string, isWhole bool) {
		digits := len(text) - len(strings.Map(withoutDigits, text))
		isTiny := len(text) <= tinyLength
		how := besideOtherWords
		switch {
		case digits >= sureDigits:
			how = surely
		case p.Platform != Plain || isTiny && p.Depth > 0:
		case isWhole || digits < len(text) && !isTiny:
			how = asAWord
		}
		for _, s := range index[idKey(text)] {
			found[s] = max(found[s], how)
		}
	}
	for i := range words {
		for end := i + 1; end <= min(len(words), i+maxWords); end++ {
			add(strings.Join(words[i:end], " "), end-i == len(words))
		}
	}
	for _, word := range wordsOf(p.Name) {
		if files.AllDigits(word) {
			add(word, false)
		}
	}
	if p.Platform == Blackboard {
		for _, s := range index[idKey(idWordsOf(p.ID)...)] {
			found[s] = surely
		}
	}
	return found
}

func withoutDigits(r rune) rune {
	if kindOf(r) == digit {
		return -1
	}
	return r
}
