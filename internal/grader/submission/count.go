package submission

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/lazyregexp"
)

var (
	importLine = lazyregexp.New(`(?m)^[ \t]*(?:from|import)[ \t].*`)
	pythonName = lazyregexp.New(`[\pL\pN_]+`)
)

// holdsSeveralPrograms tells a student's helpers from a class's sources. It cannot ask a compiler, as a
// build does, because a classmate whose source does not compile must count too. So it counts each archive,
// each source that calls something main, and each file of Python that no other imports. Copies count.
func (s *Submission) holdsSeveralPrograms(ctx context.Context) bool {
	programs := 0
	var modules []handedIn
	imported := map[string]bool{}
	for _, f := range s.files {
		switch {
		case programs > 1 || ctx.Err() != nil:
			return true
		case isArchive(f.name):
			programs++
		case files.HasExtension(build.WithoutTxt(f.name), ".py"):
			imports := bytes.Join(importLine().FindAll(startOf(f), -1), []byte("\n"))
			for _, name := range pythonName().FindAllString(string(imports), -1) {
				imported[name] = imported[name] || name != moduleName(f.name)
			}
			modules = append(modules, f)
		case build.IsSource(f.name) && build.MentionsMain(startOf(f)):
			programs++
		}
	}
	isHelper := func(f handedIn) bool {
		return imported[moduleName(f.name)] || imported[moduleName(f.alias)] || moduleName(f.name) == "__init__"
	}
	return programs+len(slices.DeleteFunc(modules, isHelper)) > 1
}

func moduleName(file string) string {
	base := path.Base(build.WithoutTxt(file))
	return strings.TrimSuffix(base, path.Ext(base))
}

// startOf returns nothing for a file that cannot be read, which is reported when it is built.
func startOf(f handedIn) []byte {
	const size = 256 << 10
	content, err := f.file.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	text, _ := io.ReadAll(io.LimitReader(judgefile.NewText(content), size))
	return text
}
