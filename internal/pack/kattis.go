package pack

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/mistake"
	"github.com/candyring/candyring/internal/testset"
)

// contents holds a package's files by name.
type contents map[string][]byte

// Kattis writes a zip in the legacy version of the Kattis problem package format, which DOMjudge reads too.
func (p Problem) Kattis(out io.Writer) error {
	c := contents{}
	for i, circle := range p.withSample() {
		test := testOf(circle)
		input, answer := testset.KattisNames(i + 1)
		c[input] = test.Input
		c[answer] = test.Answer
	}
	err := errors.Join(
		c.addStatements(p),
		c.fill("problem.yaml", "problem/problem.yaml", p),
		c.fill("domjudge-problem.ini", "problem/domjudge-problem.ini", p),
		c.addFolder("input_validators"),
		c.addFolder("submissions"),
	)
	if err != nil {
		return err
	}
	for _, name := range p.Uncaught() {
		delete(c, name)
	}
	return c.zip(out)
}

// withSample has the sample first, and at least one test after it.
func (p Problem) withSample() [][]uint16 {
	if len(p.Circles) > 1 && slices.Equal(p.Circles[0], sample) {
		return p.Circles
	}
	return append([][]uint16{sample}, p.Circles...)
}

// endings says how the programs in each folder must fail.
var endings = map[string]mistake.Ending{
	"wrong_answer":        mistake.Answered,
	"time_limit_exceeded": mistake.Endless,
}

// Uncaught returns the wrong programs that would not get their folder's verdict on the tests.
// Kattis leaves them out.
func (p Problem) Uncaught() (names []string) {
	for _, m := range mistake.All() {
		var model mistake.Program
		m.Variants[0](&model)
		for folder, ending := range endings {
			name := "submissions/" + folder + "/" + m.Name + ".cpp"
			catches := func(circle []uint16) bool {
				printed, got := model.Play(circle, nil)
				return got == ending && (got == mistake.Endless || printed.Gifts != candy.Play(circle).Gifts)
			}
			if _, err := fs.Stat(files, "problem/"+name); err == nil && !slices.ContainsFunc(p.withSample(), catches) {
				names = append(names, name)
			}
		}
	}
	return names
}

// addStatements adds one in each language for Kattis. DOMjudge takes only one, and not in LaTeX.
func (c contents) addStatements(p Problem) error {
	for _, language := range Languages {
		translated := p
		var err error
		translated.statement, err = readStatement(language)
		if err == nil {
			err = c.fill("problem_statement/problem."+language+".tex", "problem/statement/problem.tex", translated)
		}
		if err != nil {
			return err
		}
	}
	return c.fill("problem.html", "problem/statement/problem.html", p)
}

// fill adds a file from a template. Its delimiters are << and >>, because LaTeX is full of braces.
func (c contents) fill(name, source string, p Problem) error {
	t, err := template.New(path.Base(source)).Delims("<<", ">>").ParseFS(files, source)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	err = t.Execute(&text, p)
	c[name] = text.Bytes()
	return err
}

func (c contents) addFolder(name string) error {
	return fs.WalkDir(files, "problem/"+name, func(source string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			c[strings.TrimPrefix(source, "problem/")], err = files.ReadFile(source)
		}
		return err
	})
}

// zip neither compresses nor reads the clock, so that its bytes are the same with any version of Go.
func (c contents) zip(out io.Writer) error {
	archive := zip.NewWriter(out)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		header := &zip.FileHeader{Name: name, Modified: time.Date(2014, 1, 1, 12, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := w.Write(c[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}
