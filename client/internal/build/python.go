package build

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/internal/lazy"
)

var (
	pythonImport = lazy.Regexp(`(?m)^[ \t\x{FEFF}]*(?:from|import)[ \t].*`)
	pythonName   = lazy.Regexp(`[\pL\pN_]+`)
)

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// pythonEntryPoints returns the files that have some code, and that no other file imports.
func pythonEntryPoints(sources Files) []string {
	importers := map[string][]string{} // by module
	for name, source := range sources {
		imports := bytes.Join(pythonImport().FindAll(source, -1), []byte("\n"))
		for _, module := range pythonName().FindAllString(string(imports), -1) {
			importers[module] = append(importers[module], name)
		}
	}
	return sources.only(func(name string) bool {
		module := withoutExtension(path.Base(name))
		isImported := slices.ContainsFunc(importers[module], func(importer string) bool { return importer != name })
		isEmpty := len(bytes.TrimSpace(sources[name])) == 0
		return !isImported && !isEmpty && !slices.Contains([]string{"__init__", "setup", "activate_this"}, module)
	}).names()
}

func arrangePython(entry string, all Files) plan {
	p := plan{files: Files{}, main: withoutExtension(entry) + ".pyc"}
	for name, source := range all.with(".py") {
		p.files[withoutExtension(name)+".py"] = source // Python knows only this letter case.
	}
	p.sources = p.files.names()
	return p
}

// compilePython writes each file's bytecode beside it. So what has compiled is exactly what runs.
func compilePython(_ toolchain, p plan) []string {
	return append([]string{"-I", "-W", "ignore", "-m", "compileall", "-b", "-q"}, asPaths(p.sources)...)
}

func runPython(t toolchain, p plan, dir string, _ runner.Limits) []string {
	return []string{t.runtime, "-E", "-s", "-B", filepath.Join(dir, p.main)}
}
