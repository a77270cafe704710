//go:build unix

package build

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/candyring/candyring/internal/grader/runner"
)

// These tests use the toolchains that CC, CXX and PATH name, so they can be repeated with other versions.

var limits = runner.Limits{Time: 10 * time.Second, Memory: 128 << 20}

// newBuilder uses the sandbox where there is one.
func newBuilder(t *testing.T, tools ...string) *Builder {
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(tool + " is not installed")
		}
	}
	on := runner.New(2)
	t.Cleanup(on.Close)
	b, err := New(t.Context(), on, Options{Limits: limits})
	if err != nil && slices.Contains(tools, "bwrap") {
		t.Skip(err)
	}
	if err != nil {
		b, err = New(t.Context(), on, Options{Limits: limits, NoSandbox: true})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// describe returns "source=output" for each program, and then the failure or the error.
func describe(t *testing.T, b *Builder, result Result) string {
	var parts []string
	for _, p := range result.Programs {
		outcome, output, err := b.runner.Tool(t.Context(), p.Command, limits)
		switch {
		case err != nil:
			output = err.Error()
		case p.OutOfHeap(outcome, []byte(output)):
			output = "MLE"
		}
		parts = append(parts, p.Source+"="+strings.TrimSpace(output))
	}
	if result.Err != nil {
		parts = append(parts, "ours: "+result.Err.Error())
	} else if result.Failure != nil {
		parts = append(parts, "CE: "+strings.Join(linesIn(result.Failure), "\n"))
	}
	return strings.Join(parts, " ")
}

func linesIn(failure *Failure) (lines []string) {
	for _, f := range failure.Findings {
		if f.Problem == CompilerLine {
			lines = append(lines, f.Detail)
		} else {
			lines = append(lines, fmt.Sprint(f.Problem, " ", f.Names, f.Detail))
		}
	}
	return lines
}

// A submission's want is its description, in which "…" stands for any text.
type submission struct {
	want  string
	files []string // names and contents in turn
}

func wants(want string, files ...string) submission { return submission{want, files} }

func matches(got, want string) bool {
	parts := strings.Split(want, "…")
	rest, ok := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1:] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		ok = ok && found
	}
	return ok && (rest == "" || strings.HasSuffix(want, "…"))
}

func buildAll(t *testing.T, b *Builder, cases map[string]submission) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := Files{}
			for pair := range slices.Chunk(c.files, 2) {
				files[pair[0]] = []byte(pair[1])
			}
			if got := describe(t, b, b.Build(t.Context(), files, []string{"r\x1b.docx"})); !matches(got, c.want) {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// printsInC returns a source that is both C and C++.
func printsInC(before, value string) string {
	return "#include <stdio.h>\n" + before + "\nint main(void) { printf(\"%d\", " + value + "); return 0; }\n"
}

func numbered(count int, extension string, source func(number string) string) (files []string) {
	for i := range count {
		files = append(files, fmt.Sprint(i, extension), source(fmt.Sprint(i)))
	}
	return files
}

func TestCAndCpp(t *testing.T) {
	four := printsInC("", "4")
	calls := printsInC("int get(void);", "get()")
	get := func(value string) string { return "int get(void) { return " + value + "; }" }
	prints := func(value string) string { return printsInC("", value) }
	const oldC = `cmp(a, b) int *a, *b; { return *a - *b; } nothing() { return; }
		int less(int *a, int *b) { return *a - *b; } void sort(int (*f)(const void *, const void *)) {}
		main() { char s[9]; char *p = 1; sort(less); if (!p) gets(s); printf("%d", abs(-4)); exit(0); }`
	buildAll(t, newBuilder(t, "gcc", "g++"), map[string]submission{
		"old C":               wants("a.c=4", "a.c", oldC),
		"C++ of 2014":         wants("a.cpp=4", "a.cpp", printsInC("#include <vector>\nusing namespace std; int data[2] = {4};", "data[0]")),
		"C++ of 2011":         wants("a.cpp=4", "a.cpp", printsInC("void unused(char *s) { register int i = 0; gets(s + i); }", "4")),
		"C++ of 2017":         wants("a.cpp=4", "a.cpp", printsInC("inline int n = 4; template <auto N> int f() { return N; }", "f<4>()")),
		"the first try's CE":  wants("CE: …ambiguous…", "a.cpp", printsInC("#include <vector>\nusing namespace std; int data[2];", "data[0] + absent")),
		"a.C as C":            wants("a.C=4", "a.C", printsInC("int new = 4;", "new")),
		"a.C as C++":          wants("a.C=4", "a.C", printsInC("namespace n { int i = 4; }", "n::i")),
		"Notepad":             wants("a.c.TXT=4", "a.c.TXT", printsInC(`#include "n.h"`, "N"), "n.h.txt", "#define N 4"),
		"UTF-16":              wants("a.cpp=4", "a.cpp", utf16(printsInC(`#include "n.h" // 糖`, "N")), "n.h", utf16("#define N 4")),
		"no name":             wants(".cpp=4", ".cpp", four),
		"a scrap":             wants("z.c=4 CE: scrap.c:1…", "z.c", four, "scrap.c", "for (int i"),
		"drafts":              wants("v2.c=2 v10.cpp=10", "v10.cpp", prints("10"), "v2.c", prints("2")),
		"copies":              wants("a.c=4", "a.c", calls, "copy of a.c", calls, "u.c", get("4"), "w.zip/a.c", calls, "w.zip/u.c", get("4")),
		"versions of helpers": wants("v1/a.c=1 v2/a.c=2", "v1/a.c", calls, "v2/a.c", calls, "v1/u.c", get("1"), "v2/u.c", get("2")),
		"an unused helper":    wants("a.c=4", "a.c", calls, "u.c", get("4"), "z.c", "int absent(void); int f(void) { return absent(); }"),
		"an included source":  wants("a.cpp=4", "a.cpp", printsInC(`#include "lib/u.cpp"`, "get()"), "lib/u.cpp", get("4")),
		"a unit test":         wants("a.c=4 CE: …gtest…", "a.c", four, "test.cpp", "#include <gtest/absent.h>"),
		"C beside C++":        wants("a.cpp=4", "a.cpp", calls, "u.c", get("4")),
		"C called from C++":   wants("a.cpp=4", "a.cpp", printsInC(`extern "C" int get(void);`, "get()"), "u.c", "int new = 4;"+get("new")),
		"a shared global":     wants("a.c=4", "a.c", printsInC("int n; int get(void);", "get()"), "u.c", "int n;"+get("n + 4")),
		"an IDE's folder":     wants("build/a.c=4", "build/a.c", four),
		"a broken helper":     wants("CE: …u.c:1…", "a.c", calls, "u.c", "int get(void) {"),
		"no main":             wants("CE: no-main-function [u.c v.c]", "u.c", get("1"), "v.c", ""),
		"no source":           wants("CE: only-other-files [a.h r\x1b.docx]", "a.h", ""),
		"a name in GBK":       wants("CE: not-utf8 [a.c]…", "a.c", "int \xcc\xc7\xb9\xfb;"+four),
		"a name too long":     wants("a.c=4 CE: …bad-name…", "a.c", four, strings.Repeat("x", 300)+".c", four+" "),
		"C++ of 2020":         wants("a.cpp=4", "a.cpp", printsInC("template <class T> concept Any = true; int f(Any auto n) { return n; }", "f(4)")),
		"too many programs":   {"0.c=0 …29.c=29 ours: …more than 30 programs", numbered(MaxPrograms+1, ".c", prints)},
	})
}

func printsInJava(class, value string) string {
	return class + " { public static void main(String[] a) { System.out.println(" + value + "); } }\n"
}

func TestJava(t *testing.T) {
	b := newBuilder(t, "javac")
	main := func(value string) string { return printsInJava("public class Main", value) }
	helper := func(value string) string { return "class U { static int n = " + value + "; }" }
	const hoards = `class A { public static void main(String[] a) {
		new Thread() { public void run() { System.out.println(new int[99999999].length); } }.start(); } }`
	cases := map[string]submission{
		"an annotation":       wants("x-1.JAVA=4", "x-1.JAVA", strings.Replace(main("4"), "{ public", `{ @SuppressWarnings("resource") public`, 1)),
		"any spelling":        wants("a.java=4", "a.java", `class A { static public void \u006dain(final java.lang.String... a) { System.out.println(4); } }`),
		"a package and GBK":   wants("a.java=4", "a.java", "\ufeffpackage 蓝桥.c; // \xb7\xd6\xcc\xc7\n"+printsInJava("public class 分糖果", "4"), "module-info.java", "module m {}"),
		"a nested class":      wants("a.java=4", "a.java", "public class A {"+printsInJava("static class B", "4")+"}"),
		"two in a file":       wants("a.java=2 a.java=1", "a.java", printsInJava("class T", "1")+main("2")),
		"drafts of one class": wants("Main-1.java=1 Main.java=2 old/Main.java=3", "Main-1.java", main("1"), "Main.java", main("U.n"), "old/Main.java", main("3"), "U.java", helper("2")),
		"versions of helpers": wants("v1/A.java=1 v2/A.java=2", "v1/A.java", main("U.n"), "v2/A.java", main("U.n"), "v1/U.java", helper("1"), "v2/U.java", helper("2")),
		"a test and a scrap":  wants("M.java=4 CE: …org.junit…", "M.java", main("4"), "AT.java", "import org.junit.Test; class AT {}", "a.java", "for (int"),
		"a broken helper":     wants("CE: …U.java:1: error…", "A.java", main("U.n"), "U.java", helper("")),
		"no main":             wants("CE: no-main-method…", "a.java", "class A { static void main(int n) {} }"),
		"a name in GBK":       wants("CE: not-utf8 [a.java]…a.java:1: error: this text is not UTF-8…", "a.java", "class A { int \xcc\xc7\xb9\xfb; }"),
		"a thread's heap":     wants("a.java=MLE", "a.java", hoards),
		"only words of that":  wants("a.java=Terminating…", "a.java", main(`"Terminating due to java.lang.OutOfMemoryError"`)),
		"a newer main":        wants("CE: no-main-method…", "a.java", "class A { void main() { System.out.println(4); } }"),
	}
	var major int
	version, _ := exec.Command("javac", "-version").CombinedOutput()
	if _, _ = fmt.Sscanf(string(version), "javac %d", &major); major >= 25 {
		cases["a newer main"] = wants("a.java=4", cases["a newer main"].files...)
		cases["no class"] = wants("1 a-b.java=4", "1 a-b.java", "void main() { IO.println(4); }")
		cases["an inherited main"] = wants("a.java=4", "a.java", "abstract class A { void main() { IO.println(4); } } class B extends A {}")
	}
	buildAll(t, b, cases)
}

func TestJavaMayHaveNamesInTheClassesEncoding(t *testing.T) {
	b := newBuilder(t, "javac")
	b.options.Legacy = simplifiedchinese.GBK
	source := printsInJava("public class 分糖果", "(int) '糖'")
	inGBK, _ := simplifiedchinese.GBK.NewEncoder().String(source)
	buildAll(t, b, map[string]submission{"GBK": wants("a.java=31958", "a.java", inGBK), "UTF-8": wants("a.java=31958", "a.java", source)})
}

func TestPython(t *testing.T) {
	const guarded = "def main():\n    print(4)\nif __name__ == '__main__':\n    main()\n"
	modules := numbered(MaxPrograms+1, "m.py", func(n string) string { return "def f():\n    print(" + n + ")\n" })
	buildAll(t, newBuilder(t, "python3"), map[string]submission{
		"a stray import":   wants("a.py=4", "a.py", "import unittest\nprint(4)"),
		"UTF-16":           wants("A.PY=4", "A.PY", utf16("print(4) # 糖\r\n")),
		"a unit test":      wants("a.py=4 test_a.py=ok", "a.py", guarded, "test_a.py", "import a\nprint('ok')"),
		"a module":         wants("z.py=4", "z.py", "from lib.a import n\nprint(n)", "lib/a.py", "n = int('4')", "lib/__init__.py", ""),
		"a package":        wants("w/p/__main__.py=4", "w/p/__main__.py", "from .u import n\nprint(n)", "w/p/u.py", "n = 4", "w/p/__init__.py", ""),
		"a project":        wants("p/cli/a.py=4", "p/cli/a.py", "import p.u\nprint(p.u.n)", "p/u.py", "n = 4"),
		"many modules":     {"a.py=4", append(modules, "a.py", guarded)},
		"an assigned call": wants("a.py=4 b.py=5", "a.py", "_ = print(4)", "b.py", "print(5)"),
		"scraps":           wants("z.py=4 CE: …SyntaxError…", "z.py", guarded, "a.py", "held", "b.py", "for i in"),
		"copies":           wants("w/a.py=4", "a.py", "import u\nprint(u.n)", "w/a.py", "import u\nprint(u.n)", "w/u.py", "n = 4"),
		"nothing called":   wants("a.py=", "a.py", "def main():\n    print(4)\n"),
		"a long sum":       wants("a.py=900", "a.py", "x = 1\nprint(x"+strings.Repeat(" + x", 899)+")"),
		"no parse":         wants("CE: …SyntaxError…", "a.py", "print 4", "u.py", "n = 4"),
	})
}

func writeScript(t *testing.T, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAFailingCommandHidesNoWorkingOne(t *testing.T) {
	b := newBuilder(t, "python3")
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	writeScript(t, dir+"/python3", "#!/bin/sh\nexit 49\n")
	writeScript(t, dir+"/python", "#!/bin/sh\nexec "+strings.TrimSpace(string(python))+` "$@"`)
	t.Setenv("PATH", dir+":/usr/bin:/bin")
	if got := describe(t, b, b.Build(t.Context(), Files{"a.py": []byte("print(4)")}, nil)); got != "a.py=4" {
		t.Errorf("got %s", got)
	}
}

func TestABrokenCompilerIsQuoted(t *testing.T) {
	newBuilder(t, "gcc")
	t.Setenv("CC", "gcc -include absent.h")
	b := newBuilder(t)
	got := describe(t, b, b.Build(t.Context(), Files{"a.c": []byte("int main() {}")}, nil))
	if !matches(got, "ours: C cannot be graded: …empty program: <command-line>: fatal error: absent.h: No such file or directory / compilation terminated.") {
		t.Errorf("got %s", got)
	}
}

func TestACompilersPathMayHoldAnything(t *testing.T) {
	path := writeScript(t, filepath.Join(t.TempDir(), `C:\My Tools\gcc.exe`), "")
	t.Setenv("CC", path)
	if got, err := commandIn("CC"); !slices.Equal(got, []string{path}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnExecutableSeesItselfAndItsInterpreter(t *testing.T) {
	b := newBuilder(t, "bwrap", "python3")
	dir := t.TempDir()
	b.options.Secrets = []string{dir}
	other := writeScript(t, dir+"/other", "#!/bin/sh\necho 4\n")
	for script, want := range map[string]string{
		"#!/bin/sh -e\ncat " + other + " 2>&- || ls /program": "=mine",
		"#!/usr/bin/env -S python3 -u\r\nprint(4)\r\n":        "=4",
		"#!" + other:          "CE: no-interpreter…",
		"#!/absent/python3.0": "ours: the interpreter /absent/python3.0 is not installed",
	} {
		if got := describe(t, b, b.Executable(t.Context(), writeScript(t, dir+"/mine", script))); !matches(got, want) {
			t.Errorf("%q: got %s, want %s", script, got, want)
		}
	}
}

func TestAProgramThatTheSandboxKeepsFromItsPartsIsNotAtFault(t *testing.T) {
	b := newBuilder(t, "bwrap", "gcc")
	dir := t.TempDir()
	writeScript(t, dir+"/lib.c", "int get(void) { return 0; }")
	writeScript(t, dir+"/a.c", "int get(void); int main(void) { return get(); }")
	writeScript(t, dir+"/b.c", "int main(void) { return 127; }")
	cmd := exec.Command("sh", "-c", `gcc -shared -o libget.so lib.c && gcc -o needs a.c -L. -lget -Wl,-rpath,"$PWD" && gcc -o fails b.c`)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	shim := writeScript(t, dir+"/shim", "#!/bin/sh\nexec "+dir+"/fails\n")
	writeScript(t, dir+"/shimmed", "#!"+shim)
	writeScript(t, dir+"/exits", "#!/bin/sh\nexit 127\n")
	for name, isOurs := range map[string]bool{"needs": true, "shimmed": true, "fails": false, "exits": false} {
		if err := b.Executable(t.Context(), dir+"/"+name).Programs[0].CheckSetup(t.Context()); (err != nil) != isOurs {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzToolOutput(f *testing.F) {
	f.Add("program 0 1 Main\nerror 1 a.py:1\nprogram -1\nerror 2 x\n")
	f.Add("main T 0 1\nputs U\nhook w\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		programs, messages := parseFindings(text, 2)
		s := parseSymbols(text)
		lines := strings.Count(text, "\n") + 1
		if len(programs[0])+strings.Count(messages[1], "\n") > lines || len(s.defined)+len(s.undefined) > lines {
			t.Errorf("got %q, %q and %v", programs, messages, s)
		}
	})
}

func TestACompilersMessageIsCutShortAndStaysText(t *testing.T) {
	messages := strings.Repeat("  from a.h\n", 99) + "./a.c:1: error: \x1b[2J" + strings.Repeat("长", 999) + "\n" + strings.Repeat("more\n", 99)
	lines := linesIn(joinFailures([]fileFailure{{lines: linesOf(fromFirstError(messages))}}))
	if len(lines) != maxLines+1 || !strings.HasPrefix(lines[3], `a.c:1: error: \x1b[2J长`) || len([]rune(lines[3])) > maxLineLength+9 {
		t.Errorf("got %q", lines)
	}
}
