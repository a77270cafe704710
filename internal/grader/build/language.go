// Package build turns what a contestant handed in into programs that can be run.
//
// It does not guess which file is the program. It gives every source to its compiler, and each program
// that comes out is returned, so that the tests can choose. A file that does not build is only reported.
// It writes only in a temporary folder of its own, and it runs compilers only in the sandbox.
package build

import (
	"cmp"
	"context"
	"slices"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/runner"
)

var (
	nativeExtensions = []string{".c", ".cpp", ".cc", ".cxx", ".c++"}
	sourceExtensions = append([]string{".java", ".py"}, nativeExtensions...)
	// headerExtensions are those of the files that only a source includes.
	headerExtensions = []string{".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tpp"}
)

// buildAll builds the sources in each language. C and C++ go together, since a program may
// have files of both. It returns the first error that is the machine's.
func (j *job) buildAll(ctx context.Context) (firstErr error) {
	for _, language := range []struct {
		extensions []string
		build      func(ctx context.Context, sources []string) error
	}{
		{nativeExtensions, j.buildNative},
		{[]string{".java"}, j.buildJava},
		{[]string{".py"}, j.buildPython},
	} {
		isOther := func(name string) bool { return !files.HasExtension(name, language.extensions...) }
		if sources := slices.DeleteFunc(j.files.names(), isOther); len(sources) > 0 {
			firstErr = cmp.Or(firstErr, language.build(ctx, sources))
		}
	}
	return firstErr
}

// A toolchain is a compiler or an interpreter, as it is installed on this machine.
type toolchain struct {
	command []string // a path, and any arguments that always go with it
	needs   runner.Tools
	version string // with its name
	isClang bool
	newest  string // of newStandards, for C++; it may be empty
	nm      string // lists the symbols of a compiler's objects
	// classes holds the Java driver, once it is compiled.
	classes Files
}

// A tool is a way to find one toolchain, and to try it.
type tool struct {
	name string // of its language
	find func(ctx context.Context, b *Builder) (toolchain, error)
	// smallest is a program that every working toolchain builds and runs.
	smallestName, smallest string
}

var (
	cTool = &tool{
		name: "C", find: findCompiler("CC", "gcc", "cc", "clang"),
		smallestName: "main.c", smallest: "#include <stdio.h>\nint main(void) { return 0; }",
	}
	cppTool = &tool{
		name: "C++", find: findCpp,
		smallestName: "main.cpp", smallest: "#include <iostream>\nint main() {}",
	}
	javaTool = &tool{
		name: "Java", find: findJava,
		smallestName: "Main.java", smallest: "class Main { public static void main(String[] args) {} }",
	}
	pythonTool = &tool{
		name: "Python 3", find: findPython,
		smallestName: "main.py", smallest: "print()",
	}
	tools = []*tool{cTool, cppTool, javaTool, pythonTool}
)

// WithoutTxt drops the .txt that Notepad adds to the name of a source or a header.
func WithoutTxt(name string) string {
	const txt = ".txt"
	if !files.HasSuffix(name, txt) {
		return name
	}
	stem := name[:len(name)-len(txt)]
	if files.HasExtension(stem, sourceExtensions...) || files.HasExtension(stem, headerExtensions...) {
		return stem
	}
	return name
}

// IsSource reports whether a file is in one of the languages.
func IsSource(name string) bool { return files.HasExtension(WithoutTxt(name), sourceExtensions...) }

// IsNeeded reports whether a build may need a file.
func IsNeeded(name string) bool {
	return IsSource(name) || files.HasExtension(WithoutTxt(name), headerExtensions...)
}
