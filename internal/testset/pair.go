package testset

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/pool"
)

// A pairer finds the inputs in a tree, and the answer file of each.
type pairer struct {
	*folder
	tree, byFoldedName files.Tree
	entries            []entry // in natural order
}

// An entry is a file of the tree, and what the pairer has made of it.
type entry struct {
	name  string
	file  *files.File
	test  Test // that the file would be the input of
	basis basis
	taken bool // the test is in the set
}

func newPairer(root string, tree files.Tree) *pairer {
	names := slices.SortedFunc(maps.Keys(tree), files.CompareNames)
	p := &pairer{tree: tree, byFoldedName: make(files.Tree, len(tree)), entries: make([]entry, len(names))}
	for i, name := range names {
		p.byFoldedName[files.FoldCase(name)] = tree[name]
		p.entries[i] = entry{name: name, file: tree[name]}
	}
	onDisk := files.IsFolder(root)
	p.folder = newFolder(root, answerWordsIn(names), func(name string) *files.File {
		if onDisk && strings.HasPrefix(name, "../") {
			return files.Regular(filepath.Join(root, name))
		}
		inAnyCase := p.byFoldedName[files.FoldCase(name)]
		if inAnyCase == nil {
			return nil
		}
		return cmp.Or(tree[name], inAnyCase)
	})
	return p
}

// pair returns the tests in natural order.
func (p *pairer) pair() []Test {
	pool.For(len(p.entries), func(i int) { p.classify(&p.entries[i]) })
	if slices.ContainsFunc(p.entries, func(e entry) bool { return e.basis != noBasis && e.basis != byLayout }) {
		p.dropWeakerClaims()
		p.takeDoubtful()
	}
	var tests []Test
	for _, e := range p.entries {
		if e.taken {
			tests = append(tests, e.test)
		}
	}
	return tests
}

func (p *pairer) exists(foldedName string) bool { return p.byFoldedName[foldedName] != nil }

func (p *pairer) isExcluded(name string) bool { return isSetAside(p.absoluteRoot, name, p.exists) }

func (p *pairer) classify(e *entry) {
	if isIgnored(e.name) || p.isExcluded(e.name) {
		return
	}
	_, isInput := layoutNames(p.absoluteRoot, e.name)
	hasPolygonAnswer := files.AllDigits(path.Base(e.name)) && p.exists(files.FoldCase(e.name)+".a")
	switch {
	case isInput || hasPolygonAnswer:
		answer, _ := p.answerTo(e.file, e.name, true)
		e.test = p.newTest(e.file, answer, p.usualByLayout(e.name))
		e.basis = byLayout
		e.taken = true
	case mayHoldData(e.name):
		p.classifyByRule(e)
	}
}

// classifyByRule takes a file only if it has an answer file, and one more sign of being an input.
func (p *pairer) classifyByRule(e *entry) {
	usual, saysInput := p.usualByWords(e.name)
	if !saysInput {
		usual = stemOf(e.name) + ".out"
	}
	answer, basis := p.answerTo(e.file, e.name, false)
	e.test = p.newTest(e.file, answer, usual)
	switch {
	case answer != nil:
		e.basis = basis
		e.taken = basis == byWords && isNumbered(e.name) || startsWithCase(e.file)
	case saysInput && isNumbered(e.name):
		e.basis = byWords
	default:
		e.basis = byPattern
	}
}

// dropWeakerClaims rules out the files that are another test's answer, or
// whose answer is another test's. 1.txt beside 1.in is a submitted output.
func (p *pairer) dropWeakerClaims() {
	answers := map[*files.File]basis{} // the strongest claim on each
	for _, e := range p.entries {
		if e.taken && e.test.Answer != nil {
			answers[e.test.Answer] = max(answers[e.test.Answer], e.basis)
		}
	}
	stems := p.stemsOf(func(e entry) bool { return e.basis >= byWords })
	for i, e := range p.entries {
		isClaimed := answers[e.file] != noBasis || answers[e.test.Answer] > e.basis
		if e.basis < byLayout && isClaimed || e.basis < byWords && stems[foldedStem(e.file)] {
			p.entries[i] = entry{name: e.name, file: e.file}
		}
	}
}

// takeDoubtful takes the files that are named like the
// inputs that the rule has found, so that one with a fault or
// with no answer is still reported.
// In a tree with no other tests, it takes the inputs that wait for their answers.
func (p *pairer) takeDoubtful() {
	patterns := map[string]bool{}
	hasTests := false
	for _, e := range p.entries {
		hasTests = hasTests || e.taken
		if e.taken && e.basis != byLayout {
			patterns[patternOf(e.name)] = true
		}
	}
	pool.For(len(p.entries), func(i int) {
		e := &p.entries[i]
		switch {
		case e.taken || e.basis == noBasis:
		case hasTests:
			e.taken = patterns[patternOf(e.name)]
		case e.basis == byWords:
			e.taken = startsWithCase(e.file)
		}
	})
}

// stemsOf returns the names of some tests' files, in lower case and without their extensions.
func (p *pairer) stemsOf(counts func(entry) bool) map[string]bool {
	stems := map[string]bool{}
	for _, e := range p.entries {
		for _, file := range []*files.File{e.test.Input, e.test.Answer} {
			if file != nil && e.taken && counts(e) {
				stems[foldedStem(file)] = true
			}
		}
	}
	return stems
}

func stemOf(name string) string {
	name = withoutGzip(name)
	return strings.TrimSuffix(name, path.Ext(name))
}

func foldedStem(file *files.File) string { return files.FoldCase(stemOf(filepath.ToSlash(file.Name))) }

func startsWithCase(file *files.File) bool { return startsWith(file, judgefile.StartsWithCase) }
