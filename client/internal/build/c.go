package build

import (
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/internal/lazy"
)

var (
	// Every alternative matches even if its end is missing, which keeps the search linear.
	commentOrLiteral = lazy.Regexp(`//[^\r\n]*|(?s:/\*.*?(?:\*/|\z)|""".*?(?:"""|\z))|` +
		`"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`)
	cMain    = lazy.Regexp(`\bmain\s*\(`)
	cInclude = lazy.Regexp(`(?m)^[\s\x{FEFF}]*#\s*include\s*"([^"\n]+)"`)
)

// codeOf blanks the comments and the literals in a source of C, C++ or Java.
func codeOf(source []byte) []byte { return commentOrLiteral().ReplaceAllLiteral(source, []byte(" ")) }

func cEntryPoints(sources Files) []string {
	return sources.only(func(name string) bool { return cMain().Match(codeOf(sources[name])) }).names()
}

// arrangeC compiles every source with these extensions, except those that another file includes.
func arrangeC(extensions []string) func(string, Files) plan {
	return func(entry string, all Files) plan {
		files := all.with(slices.Concat(extensions, headerExtensions)...)
		included := map[string]bool{}
		for _, content := range files {
			for _, match := range cInclude().FindAllSubmatch(content, -1) {
				included[path.Base(string(match[1]))] = true
			}
		}
		sources := files.with(extensions...).only(func(name string) bool {
			return name == entry || !included[path.Base(name)]
		})
		originals, _ := files.splitCopies(sources.names())
		return plan{files: files, sources: originals, main: entry}
	}
}

func compileC(name, standard string) func(toolchain, plan) []string {
	return func(t toolchain, p plan) []string {
		args := []string{"-O2", "-DONLINE_JUDGE", "-w", fmt.Sprint("-fmax-errors=", maxErrors)}
		if !slices.ContainsFunc(t.compiler, func(arg string) bool { return strings.HasPrefix(arg, "-std=") }) {
			args = append(args, standard)
		}
		args = append(args, "-o", executable("."))
		var folders []string
		for _, header := range p.files.with(headerExtensions...).names() {
			folders = append(folders, path.Dir(header))
		}
		for _, folder := range slices.Compact(folders) {
			args = append(args, "-iquote", "./"+folder)
		}
		// Without -x, the compiler would take a.C for C++, and not know a.CPP.
		return slices.Concat(args, []string{"-x", name}, asPaths(p.sources), []string{"-lm"})
	}
}

// asPaths keeps a compiler from taking a name for a flag.
func asPaths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, "./"+name)
	}
	return paths
}

func executable(dir string) string {
	name := "program"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, output, name)
}

func runNative(_ toolchain, _ plan, dir string, _ runner.Limits) []string {
	return []string{executable(dir)}
}
