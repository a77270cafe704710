package testset

import (
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/pool"
)

// maxPassedOver is how many files of one path get a note of their own.
const maxPassedOver = 50

const saveAsCSV = "this is a spreadsheet; save each test as CSV, with a name such as 1.in"

func isSpreadsheet(name string) bool {
	return files.HasExtension(name, ".xlsx", ".xlsm", ".xls", ".ods")
}

// notes tells of all that suggests that the tests that were found are not the whole set. It follows pair.
func (p *pairer) notes() []string {
	notes := p.passedOver()
	if more := len(notes) - maxPassedOver; more > 0 {
		notes = append(notes[:maxPassedOver], fmt.Sprintf("passed over %d more such files in %s", more, p.root))
	}
	for _, e := range p.entries {
		if files.FoldCase(path.Base(e.name)) == polygonManifest && !isIgnored(e.name) {
			notes = append(notes, p.undeliveredTests(e)...)
		}
	}
	isUndecoded := func(e entry) bool { return e.file.Path == "" && !utf8.ValidString(e.name) }
	if slices.ContainsFunc(p.entries, isUndecoded) {
		notes = append(notes, files.EncodingNote(p.root))
	}
	return notes
}

// passedOver returns a note for each file that belongs
// to no test, but reads as a case or is named like a test.
func (p *pairer) passedOver() []string {
	isAnswer := map[*files.File]bool{}
	for _, e := range p.entries {
		if e.taken {
			isAnswer[e.test.Answer] = true
		}
	}
	var others []entry
	for _, e := range p.entries {
		if !e.taken && !isAnswer[e.file] && !p.isExcluded(e.name) {
			others = append(others, e)
		}
	}
	if len(others) == 0 {
		return nil
	}
	stems := p.stemsOf(func(entry) bool { return true })
	notes := make([]string, len(others))
	pool.For(len(others), func(i int) {
		e := others[i]
		isBesideTest := stems[foldedStem(e.file)] && !isNumberedInExtension(e.name)
		isNamedLikeTest := e.basis > byPattern || looksLikeTest(e.name) && !isIgnored(e.name)
		switch {
		case isSpreadsheet(e.name) && !isIgnored(e.name) && !isBesideTest:
			notes[i] = "passed over " + e.file.Name + ": " + saveAsCSV
		case isBesideTest && hasAnswerExtension(e.name): // A column of answers can read as a case by chance.
		case startsWithCase(e.file):
			notes[i] = "passed over " + e.file.Name + ", which reads as a case but is not named or placed as a test"
		case isNamedLikeTest && !isBesideTest:
			notes[i] = "passed over " + e.file.Name + ", which is named like part of a test but belongs to none"
		}
	})
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// undeliveredTests compares a Polygon package with its manifest.
// The standard package leaves out generated tests.
func (p *pairer) undeliveredTests(manifest entry) (notes []string) {
	for _, set := range declaredTests(manifest.file) {
		dir := path.Join(path.Dir(manifest.name), path.Dir(set.InputPattern))
		held := 0
		for _, e := range p.entries {
			if e.taken && path.Dir(e.name) == dir {
				held++
			}
		}
		if held < set.Count {
			notes = append(notes, fmt.Sprintf("%s declares %d tests in %s, and the package holds %d; "+
				"export the full package, which has the generated tests", manifest.file.Name, set.Count, dir, held))
		}
	}
	return notes
}

type polygonTestSet struct {
	Count        int    `xml:"test-count"`
	InputPattern string `xml:"input-path-pattern"` // such as tests/%02d
}

// declaredTests returns what it can read of a manifest. Other judges have a problem.xml too.
func declaredTests(manifest *files.File) []polygonTestSet {
	const maxManifest = 16 << 20 // bytes
	const maxSets = 100
	content, err := manifest.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	var problem struct {
		Sets []polygonTestSet `xml:"judging>testset"`
	}
	_ = xml.NewDecoder(io.LimitReader(content, maxManifest)).Decode(&problem)
	return problem.Sets[:min(len(problem.Sets), maxSets)]
}
