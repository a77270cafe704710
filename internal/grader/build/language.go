// Package build turns what a contestant handed in into programs that can be run.
//
// It does not guess which file is the program. It gives every source to its compiler, and each program
// that comes out is returned, so that the tests can choose. A file that does not build is only reported.
// It writes only in a temporary folder of its own, and it runs compilers only in the sandbox.
package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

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

// What PATH has may be a version manager's shim, which does not work in the sandbox.
// So each tool is run once outside it, and asked where it is really installed.

// ask runs the first of some commands that works, and returns its path and what it printed.
func (b *Builder) ask(
	ctx context.Context, commands []string, args ...string,
) (path, answer string, err error) {
	var firstErr error
	for _, command := range commands {
		if path, err = exec.LookPath(command); err != nil {
			continue
		}
		path, _ = filepath.Abs(path)
		answer, err = b.runner.Output(ctx, runner.Command{Args: append([]string{path}, args...)}, compilerLimits)
		if err == nil {
			return path, answer, nil
		}
		firstErr = cmp.Or(firstErr, fmt.Errorf("%s %w", path, err))
	}
	return "", "", cmp.Or(firstErr, fmt.Errorf("%s is not installed", commands[0]))
}

// valueOf returns the rest of the first line that has a label.
func valueOf(text, label string) string {
	_, rest, _ := strings.Cut(text, label)
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// installed adds the prefix that some file of a toolchain lies in, such as /opt/gcc for /opt/gcc/lib/gcc/cc1.
func installed(tools *runner.Tools, file string) {
	file, _ = filepath.EvalSymlinks(file)
	for _, part := range []string{"/lib/gcc/", "/lib64/gcc/", "/libexec/gcc/", "/lib/jvm/", "/bin/"} {
		if i := strings.LastIndex(file, part); i > 0 {
			tools.Prefixes = append(tools.Prefixes, file[:i])
			return
		}
	}
}

// findCompiler finds gcc or clang. The variable may name another command, with arguments.
func findCompiler(variable string, commands ...string) func(context.Context, *Builder) (toolchain, error) {
	return func(ctx context.Context, b *Builder) (t toolchain, err error) {
		chosen, err := commandIn(variable)
		if err != nil {
			return t, err
		}
		candidates := commands
		var args []string
		if len(chosen) > 0 {
			candidates = chosen[:1]
			args = chosen[1:]
		}
		path, version, err := b.ask(ctx, candidates, append(args, "-v")...)
		if err != nil {
			return t, err
		}
		// A wrapper that the user chose is kept, since it may add flags.
		driver := valueOf(version, "COLLECT_GCC=")
		if len(chosen) == 0 && filepath.IsAbs(driver) {
			path = driver
		}
		t.command = append([]string{path}, args...)
		t.isClang = strings.Contains(version, "clang version")
		number := firstWord(valueOf(version, "gcc version ") + valueOf(version, "clang version "))
		t.version = filepath.Base(path) + " " + number
		t.needs.Paths = []string{path}
		installed(&t.needs, valueOf(version, "COLLECT_LTO_WRAPPER="))
		installed(&t.needs, filepath.Join(valueOf(version, "InstalledDir:"), "clang"))
		if filepath.IsAbs(driver) {
			t.needs.Paths = append(t.needs.Paths, driver)
			installed(&t.needs, driver)
		}
		_, nm, _ := b.ask(ctx, t.command[:1], append(args, "-print-prog-name=nm")...)
		t.nm = cmp.Or(strings.TrimSpace(nm), "nm")
		return t, nil
	}
}

func findCpp(ctx context.Context, b *Builder) (toolchain, error) {
	t, err := findCompiler("CXX", "g++", "c++", "clang++")(ctx, b)
	for i := 0; err == nil && t.newest == "" && i < len(newStandards); i++ {
		args := slices.Concat(t.command[1:], []string{"-std=" + newStandards[i], "-E", "-x", "c++", "-"})
		if _, _, unknown := b.ask(ctx, t.command[:1], args...); unknown == nil {
			t.newest = newStandards[i]
		}
	}
	return t, err
}

// commandIn returns the words of a variable. A value that names a program is one word, whatever is in it.
func commandIn(variable string) ([]string, error) {
	value := os.Getenv(variable)
	if _, err := exec.LookPath(value); err == nil {
		return []string{value}, nil
	}
	words, err := runner.Split(value)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", variable, err)
	}
	return words, nil
}

// javaSettings are where Debian and Fedora keep the parts of a JDK that are outside its folder.
var javaSettings = []string{
	"/etc/java*", "/etc/crypto-policies", "/usr/share/crypto-policies", "/usr/share/javazi*",
}

func findJava(ctx context.Context, b *Builder) (t toolchain, err error) {
	commands := []string{"javac"}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		commands = append(commands, filepath.Join(home, "bin", "javac"))
	}
	_, settings, err := b.ask(ctx, commands, "-J-XshowSettings:properties", "-J-version")
	if err != nil {
		return t, err
	}
	// In Java 8, java.home is a folder inside the JDK.
	home := cmp.Or(valueOf(settings, "application.home ="), valueOf(settings, "java.home ="))
	t.command = []string{filepath.Join(home, "bin", "java")}
	t.version = "Java " + valueOf(settings, "java.version =")
	t.needs.Paths = append(runner.Glob(javaSettings...), home)
	installed(&t.needs, t.command[0])
	javac := toolchain{command: []string{filepath.Join(home, "bin", "javac")}, needs: t.needs}
	t.classes, err = b.compileDriver(ctx, javac)
	return t, err
}

func findPython(ctx context.Context, b *Builder) (t toolchain, err error) {
	// A virtual environment is left behind, because a judge has no packages.
	const script = "import os, sys; print('executable:', os.path.realpath(sys._base_executable)); " +
		"print('prefix:', sys.base_prefix); print('version:', sys.version)"
	_, answer, err := b.ask(ctx, []string{"python3", "python"}, "-I", "-X", "utf8", "-c", script)
	if err != nil {
		return t, err
	}
	t.command = []string{valueOf(answer, "executable:")}
	t.version = "Python " + firstWord(valueOf(answer, "version:"))
	t.needs = runner.Tools{Paths: t.command, Prefixes: []string{valueOf(answer, "prefix:")}}
	return t, nil
}
