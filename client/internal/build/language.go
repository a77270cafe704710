// Package build turns a contestant's source files into a command. All that differs between languages is a row
// of one table. It writes only in a temporary folder of its own, and it runs compilers only in the sandbox.
package build

import (
	"slices"

	"github.com/candyring/candyring/client/internal/filename"
	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/client/internal/sandbox"
)

// Files holds the contents of files by their names, which
// have forward slashes and never lead out of a folder.
type Files map[string][]byte

// A language is a row of the table.
type language struct {
	name       string
	extensions []string
	find       finder
	// entryPoints returns those of the language's sources at which a program starts.
	entryPoints func(sources Files) []string
	// arrange chooses, from all that was handed in, the files that go with an entry point.
	arrange func(entry string, all Files) plan
	// compile returns the compiler's arguments. The compiler starts in the folder of the plan's files.
	compile func(t toolchain, p plan) []string
	// run returns the command that starts the program, which is in the folder dir.
	run func(t toolchain, p plan, dir string, limits runner.Limits) []string
	// smallest is a program that every working toolchain builds.
	smallest string
}

// A toolchain is a language's programs, as they are installed on this machine.
type toolchain struct {
	compiler []string // a path, and any arguments that always go with it
	runtime  string   // the path of an interpreter, if the language needs one
	needs    sandbox.Tools
}

// A plan is one program's files, as they are saved for the compiler.
type plan struct {
	files   Files
	sources []string // the files to compile
	main    string   // the file or class at which the program starts; empty if there is none
}

// output is the folder for a compiler's products. No contestant's file has a name that starts with a dot.
const output = ".out"

var (
	cExtensions   = []string{".c"}
	cppExtensions = []string{".cpp", ".cc", ".cxx", ".c++"}
	// headerExtensions are those of the files that only a source includes.
	headerExtensions = []string{".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".tpp"}
)

var languages = []*language{
	{
		name:        "C",
		extensions:  cExtensions,
		find:        findCompiler("CC", "gcc", "cc", "clang"),
		entryPoints: cEntryPoints,
		arrange:     arrangeC(cExtensions),
		compile:     compileC("c", "-std=gnu11"),
		run:         runNative,
		smallest:    "#include <stdio.h>\nint main(void) { return 0; }\n",
	},
	{
		name:        "C++",
		extensions:  cppExtensions,
		find:        findCompiler("CXX", "g++", "c++", "clang++"),
		entryPoints: cEntryPoints,
		arrange:     arrangeC(slices.Concat(cppExtensions, cExtensions)),
		compile:     compileC("c++", "-std=gnu++17"),
		run:         runNative,
		smallest:    "#include <cstdio>\nint main() {}\n",
	},
	{
		name:        "Java",
		extensions:  []string{".java"},
		find:        findJava,
		entryPoints: javaEntryPoints,
		arrange:     arrangeJava,
		compile:     compileJava,
		run:         runJava,
		smallest:    "class Main { public static void main(String[] args) {} }\n",
	},
	{
		name:        "Python 3",
		extensions:  []string{".py"},
		find:        findPython,
		entryPoints: pythonEntryPoints,
		arrange:     arrangePython,
		compile:     compilePython,
		run:         runPython,
		smallest:    "pass\n",
	},
}

func (l *language) owns(name string) bool { return filename.HasExtension(name, l.extensions...) }

// IsSource reports whether a file is in one of the languages.
func IsSource(name string) bool {
	return slices.ContainsFunc(languages, func(l *language) bool { return l.owns(name) })
}

// IsNeeded reports whether a build may need a file.
func IsNeeded(name string) bool {
	return IsSource(name) || filename.HasExtension(name, headerExtensions...)
}
