package testset

import (
	"cmp"
	"io"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/judgefile"
)

// A folder is a place in which to look for answer files. Names are relative to it, and may start with "../".
type folder struct {
	root string
	// The layout can depend on the root's own name, for example when the root is called "tests".
	absoluteRoot string
	words        []string                      // for answer, which are worth trying
	find         func(name string) *files.File // returns nil for a missing file
	// siblings are the root's opposites that exist on disk, such as "../out/" for a root called "in".
	siblings []string
}

func newFolder(root string, words []string, find func(name string) *files.File) *folder {
	absolute, _ := filepath.Abs(root)
	f := &folder{root: root, absoluteRoot: filepath.ToSlash(absolute), words: words, find: find}
	for _, name := range opposites(filepath.Base(absolute), answerWords) {
		if files.IsFolder(root) && files.IsFolder(filepath.Join(root, "..", name)) {
			f.siblings = append(f.siblings, "../"+name+"/")
			f.words = answerWords
		}
	}
	return f
}

// A basis is why a file may be an input, and why another may be its answer. A later basis is stronger.
type basis int

const (
	noBasis   basis = iota
	byPattern       // it may hold data, so it is an input if it is named like the others
	byStem          // candy1.txt beside candy1.out
	byWords         // a word for answer in the place of a word for input
	byLayout        // a name that some judge gives only to inputs
)

// candidates yields the names that the answer to an input may have, on the strongest basis first.
func (f *folder) candidates(name string) iter.Seq2[basis, []string] {
	return func(yield func(basis, []string) bool) {
		names, _ := layoutNames(f.absoluteRoot, name)
		if !yield(byLayout, names) {
			return
		}
		if !yield(byWords, f.namesByWords(name)) {
			return
		}
		yield(byStem, namesByStem(withoutGzip(name)))
	}
}

// namesByWords returns the names that differ from an input's only by words for input and for answer.
func (f *folder) namesByWords(name string) (names []string) {
	dir, base := path.Split(withoutGzip(name))
	dirs := opposites(dir, f.words)
	for _, sibling := range f.siblings {
		dirs = append(dirs, sibling+dir)
	}
	bases := append(opposites(base, f.words), base)
	if len(dirs) > 0 && len(bases) == 1 {
		bases = append(bases, stemOf(base)+".ans", stemOf(base)+".out")
	}
	for _, answerDir := range dirs {
		for _, answerBase := range bases {
			names = append(names, answerDir+answerBase)
		}
	}
	for _, answerBase := range opposites(base, f.words) {
		names = append(names, dir+answerBase)
	}
	// A name that ends in .in is another input, even in a folder called out.
	return slices.DeleteFunc(names, func(name string) bool { return files.HasSuffix(name, ".in") })
}

// answerTo returns the first candidate that exists, and its basis. If the file is surely an input,
// an answer by words must start with a number, since those words have other uses: 1.sol may be a source.
func (f *folder) answerTo(input *files.File, name string, isSurelyInput bool) (*files.File, basis) {
	for basis, names := range f.candidates(name) {
		// If both exist, the .ans file is the answer, and the .out file is some program's output.
		if ans := slices.IndexFunc(names, isAns); ans > 0 && basis != byWords {
			names = slices.Insert(names, 0, names[ans])
		}
		for _, name := range names {
			file := f.find(name)
			if file == nil {
				file = f.find(name + ".gz")
			}
			if file == nil || file.Name == input.Name {
				continue
			}
			if basis != byWords || !isSurelyInput || startsWith(file, judgefile.StartsWithNumber) {
				return file, basis
			}
		}
	}
	return nil, noBasis
}

func isAns(name string) bool { return files.HasSuffix(name, ".ans") }

// outputNames lists what a contestant may call the output for a test, the most likely first.
func outputNames(test Test) (names []string) {
	input := filepath.ToSlash(test.Input.Name)
	// Of the names by words, only that of the test's own answer file is tried.
	for basis, candidates := range new(folder).candidates(input) {
		if basis != byWords && names == nil {
			names = candidates
		}
	}
	stem := strings.TrimSuffix(input, path.Ext(input))
	names = append(names, stem+".out", input+".out")
	if !files.HasSuffix(input, ".txt") {
		names = append(names, stem+".txt")
	}
	names = append(names, filepath.ToSlash(test.AnswerName))
	if test.Answer != nil {
		names = append(names, withoutGzip(filepath.ToSlash(test.Answer.Name)))
	}
	return names
}

func startsWith(file *files.File, probe func(io.Reader) bool) bool {
	content, err := file.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	return probe(content)
}

// usualByLayout returns the answer's usual name in the judges' layouts.
func (f *folder) usualByLayout(name string) string {
	names, _ := layoutNames(f.absoluteRoot, name)
	names = append(names, namesByStem(withoutGzip(name))...)
	inKattisFolder := isKattisFolder(path.Join(f.absoluteRoot, path.Dir(name)))
	if inKattisFolder && files.HasSuffix(withoutGzip(name), ".in") {
		return names[slices.IndexFunc(names, isAns)]
	}
	return names[0]
}

// usualByWords returns the answer's usual name under the
// general rule, or false if nothing in the name says input.
func (f *folder) usualByWords(name string) (string, bool) {
	dir, base := path.Split(withoutGzip(name))
	base, baseSaysInput := usualOpposite(base)
	if opposite, saysInput := usualOpposite(dir); saysInput {
		return opposite + base, true
	}
	if opposite, saysInput := usualOpposite(path.Base(f.absoluteRoot)); saysInput && !baseSaysInput {
		return "../" + opposite + "/" + dir + base, true
	}
	return dir + base, baseSaysInput
}

func (f *folder) newTest(input, answer *files.File, answerName string) Test {
	return Test{Input: input, Answer: answer, AnswerName: filepath.Join(f.root, answerName)}
}

// singleTest returns the test of a file that the user named. Such a file is an input whatever its name is.
func singleTest(input *files.File) Test {
	if input.Path == "" || input.Live {
		return Test{Input: input}
	}
	dir, name := filepath.Split(input.Path)
	f := newFolder(cmp.Or(dir, "."), answerWords, func(name string) *files.File {
		return files.Regular(filepath.Join(dir, name))
	})
	answer, _ := f.answerTo(input, name, true)
	usual, saysInput := f.usualByWords(name)
	if !saysInput || !isNumberedInExtension(name) {
		usual = f.usualByLayout(name)
	}
	return f.newTest(input, answer, usual)
}
