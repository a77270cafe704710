package files

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Digits holds the ten digits.
const Digits = "0123456789"

// AllDigits reports whether s is one or more digits.
func AllDigits(s string) bool { return s != "" && leadingDigits(s) == len(s) }

// FoldCase changes ASCII letters to lower case. Unlike strings.ToLower, it keeps
// bytes that are not UTF-8, so that names in other encodings stay different.
func FoldCase(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return 'A' <= r && r <= 'Z' }) {
		return name
	}
	b := []byte(name)
	for i, c := range b {
		b[i] = lower(c)
	}
	return string(b)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// HasSuffix is like strings.HasSuffix, but ignores letter case.
func HasSuffix(name, suffix string) bool {
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

// HasExtension reports whether name has one of these extensions, in any letter case.
// Give each in lower case, with its dot.
func HasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, FoldCase(path.Ext(name)))
}

// FirstFew joins names for a message, with dots in the place of those past the limit.
func FirstFew(names []string, limit int) string {
	if len(names) > limit {
		return strings.Join(names[:limit], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}

// CompareNames puts names in natural order: 2 comes before 10, and letter case does not matter.
func CompareNames(a, b string) int {
	restA := a
	restB := b
	for restA != "" && restB != "" {
		digitsA := leadingDigits(restA)
		digitsB := leadingDigits(restB)
		var order int
		if digitsA > 0 && digitsB > 0 {
			order = compareNumbers(restA[:digitsA], restB[:digitsB])
			restA = restA[digitsA:]
			restB = restB[digitsB:]
		} else {
			order = cmp.Compare(lower(restA[0]), lower(restB[0]))
			restA = restA[1:]
			restB = restB[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(restA), len(restB)), cmp.Compare(a, b))
}

// compareNumbers compares two runs of digits, of any length, by their values.
func compareNumbers(a, b string) int {
	a = strings.TrimLeft(a, "0")
	b = strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
