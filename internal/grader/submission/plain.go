package submission

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// longNumber matches what may be a student's number.
var longNumber = lazyregexp.New(`\d{6,}`)

func longNumbers(name string) []string { return longNumber().FindAllString(name, -1) }

// A group is the entries of one contestant.
type group struct {
	name, id string
	entries  []*entry
}

// plainName returns an entry's name with no extension.
func plainName(e *entry) string {
	if e.isFolder {
		return e.name
	}
	name := build.WithoutTxt(e.name)
	stem := strings.TrimSuffix(name, path.Ext(name))
	if files.HasSuffix(stem, ".tar") {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	return cmp.Or(stem, name)
}

// groupPlain makes a contestant of each entry that may hold a program. A document or a header goes with the
// programs of its name. Any other file needs an id to be a contestant, or else belongs to nobody.
func (c *Class) groupPlain(entries []*entry) (groups []*group, unowned []*entry) {
	byName := map[string][]*group{}
	for _, e := range entries {
		if c.mayHoldWork(e) && (!e.isHidden() || e.isNamedSingly) {
			g := &group{name: plainName(e), entries: []*entry{e}}
			groups = append(groups, g)
			byName[g.name] = append(byName[g.name], g)
		}
	}
	var loose []*group
	for _, e := range entries {
		name := plainName(e)
		isGrouped := func(g *group) bool { return g.entries[0] == e }
		if slices.ContainsFunc(byName[name], isGrouped) {
			continue
		}
		if byName[name] == nil {
			byName[name] = []*group{{name: name}}
			loose = append(loose, byName[name][0])
		}
		for _, g := range byName[name] {
			g.entries = append(g.entries, e)
		}
	}

	// A stray file, such as an editor's lock or a copy, must not cost a contestant the id.
	slices.SortStableFunc(loose, func(a, b *group) int { return cmp.Compare(strayness(a), strayness(b)) })
	holders := holdersOfNumbers(groups)
	for _, g := range loose {
		numbers := longNumbers(g.name)
		hasOwnNumber := slices.ContainsFunc(numbers, func(number string) bool { return holders[number] == 0 })
		if !hasOwnNumber && !g.entries[0].isNamedSingly {
			unowned = append(unowned, g.entries...)
			continue
		}
		groups = append(groups, g)
		for _, number := range numbers {
			holders[number]++
		}
	}
	for _, g := range groups {
		if numbers := longNumbers(g.name); len(numbers) == 1 && holders[numbers[0]] == 1 {
			g.id = numbers[0]
		}
	}
	return groups, unowned
}

func strayness(g *group) int {
	if g.entries[0].isHidden() {
		return 1
	}
	return 0
}

// holdersOfNumbers counts the contestants whose names have each long number.
func holdersOfNumbers(groups []*group) map[string]int {
	holders := map[string]int{}
	for _, g := range groups {
		for _, number := range longNumbers(g.name) {
			holders[number]++
		}
	}
	return holders
}
