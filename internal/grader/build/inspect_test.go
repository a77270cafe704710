//go:build unix

package build

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheLineAtWhichAProgramFails(t *testing.T) {
	b := newBuilder(t, "gcc", "g++", "javac", "python3")
	for _, test := range []struct {
		want  string
		files Files
	}{
		{"my a.c.txt:3 undefined", Files{"my a.c.txt": []byte("#include <stdio.h>\nint main() { int n, a[3]; scanf(\"%d\", &n); printf(\"Enter:\"); fflush(stdout);\nreturn a[n]; }")}},
		{"a.c:2 undefined, warned at 2", Files{"a.c": []byte("#include <stdio.h>\nint n; int main() { scanf(\"%d\", n); }")}},
		{"src/f.cpp:3 undefined", Files{"a.cpp": []byte("int f();\nint main() { return f(); }"), "src/f.cpp": []byte("#include <vector>\nint f() { std::vector<int> v;\nv[0] = 1;\nreturn 0; }")}},
		{"a.c:3 undefined", Files{"a.c": []byte("int a[2];\nint main() { volatile int n = 2; int *p = a;\np[n] = 1; }")}},
		{"p/a.py:2", Files{"p/a.py": []byte("from . import u\nprint(1 / u.n)"), "p/u.py": []byte("n = 0")}},
		{"a.c:2", Files{"a.c": []byte("#include <stdlib.h>\nint main() { abort(); }")}},
		{"none, warned at 1", Files{"a.c": []byte("int main() { int total; malloc(9); return total; }")}},
		{"util.py:2", Files{"a.py": []byte("import util\ntry: 1/0\nexcept Exception: util.f()"), "util.py": []byte("def f():\n  import json; json.loads('x')")}},
		{"none", Files{"a.py": []byte("import sys\nsys.exit(3)")}},
		{"b/Main.java:2", Files{"A.java": []byte("class A {}"), "b/Main.java": []byte("public class Main { public static void main(String[] a) {\nInteger.parseInt(\"x\"); } }")}},
	} {
		found := b.Build(t.Context(), test.files, nil).Programs[0].Inspect(t.Context(), "3\n", true)
		got := "none"
		if l := found.Location; l != nil && l.Message != "" {
			got = fmt.Sprint(l.File, ":", l.Line)
		}
		if found.IsUndefined {
			got += " undefined"
		}
		for _, warning := range found.Warnings {
			got += fmt.Sprint(", warned at ", warning.Line)
		}
		if got != test.want {
			t.Errorf("got %s, want %s: %+v", got, test.want, found)
		}
	}
}

func TestADoubleFreeIsCalledOne(t *testing.T) {
	const report = "==7==ERROR: AddressSanitizer: attempting double-free on 0x602 in thread T0:\n    #1 0x4 in main a.c:1\n"
	if l, _ := parseSanitizer(report, Files{"a.c": nil}, true); l.Message != "double-free" {
		t.Errorf("got %+v", l)
	}
}

func TestTheLineOfACompileError(t *testing.T) {
	b := newBuilder(t, "gcc", "javac", "python3")
	for name, source := range map[string]string{
		"my a.c.txt": "int main() {\nreturn absent; }", "A.java": "class A { void main() {\nint n } }",
		"p/a.py": "n = 1\nprint n", "p/b.py": "n = 1\n  print(n)",
	} {
		result := b.Build(t.Context(), Files{name: []byte(source)}, nil)
		if l := result.Failure.Location; l == nil || l.File != name || l.Line != 2 || len(result.Unbuilt) != 1 {
			t.Errorf("%s: got %+v, and %q did not build", name, l, result.Unbuilt)
		}
	}
}

func TestWithoutSanitizersThereAreStillWarnings(t *testing.T) {
	defer func(flags []string) { sanitizerFlags = flags }(sanitizerFlags)
	sanitizerFlags = []string{"-lno-such-library"}
	b := newBuilder(t, "g++")
	found := b.Build(t.Context(), Files{"a.cpp": []byte("int f() {}\nint main() { f(); }")}, nil).Programs[0].Inspect(t.Context(), "", true)
	if found.Location != nil || found.IsUndefined || len(found.Warnings) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestWhatOnlyWindowsBuilds(t *testing.T) {
	b := newBuilder(t, "gcc", "g++")
	for name, source := range map[string]string{
		"a.cpp": "#include \"stdafx.h\"\n#include <conio.h>\nvoid main() { __int64 n = 7; printf(\"%lld\", n); getch(); return; }",
		"a.c":   "#include <Windows.h>\n#include <stdio.h>\nvoid main(int n, char **a) { if (!n) scanf_s(\"%d\", &n); puts(\"7\"); }",
	} {
		result := b.Build(t.Context(), Files{name: []byte(source)}, nil)
		if got := describe(t, b, result); !strings.HasPrefix(got, name+"=7 CE: ") || !result.Programs[0].NeedsWindows || string(result.Programs[0].Files[name]) != source {
			t.Errorf("got %s", got)
		}
	}
}

func TestTheSameCode(t *testing.T) {
	const c = "#include <stdio.h>\nint main() { int n, total = 0; scanf(\"%d\", &n); for (int i = 0; i < n; i++) { total += i; } printf(\"// %d\", total); }"
	const python = "import sys\nn = int(input())\ntotal = 0\nfor i in range(n):\n    if i % 2:\n        total += max(i,\n 2)\n    total += 1 + n * n - i\nprint(total, '#')\n"
	for _, test := range []struct {
		name, source string
		edits        []string
		isSame       bool
	}{
		{"a.c", c, []string{"total", "总数", "; ", "; /* x */\r\n\t", "<stdio.h>", "<cstdio>\nusing namespace std; // y"}, true},
		{"a.c", c, []string{"+= i", "+= n"}, false},
		{"a.c", c, []string{"for", "while"}, false},
		{"a.c", c, []string{"// %d", "// %i"}, false},
		{"a.py", python, []string{"    ", "\t", "import sys\n", "'''Mine.'''\nfrom os import x\n\n", ",\n 2)", ", 2) # z\n", "total", "s"}, true},
		{"a.py", python, []string{"    total += 1", "total += 1"}, false},
	} {
		of := func(source string) string { return Files{test.name: []byte(source)}.Fingerprint(test.name) }
		if original := of(test.source); original == "" || (original == of(strings.NewReplacer(test.edits...).Replace(test.source))) != test.isSame {
			t.Errorf("%q", test.edits)
		}
	}
	if (Files{"a.c": []byte("int main() { puts(\"4\"); }")}).Fingerprint("a.c") != "" {
		t.Error("a short program has a fingerprint")
	}
}

func FuzzWhatToolsSay(f *testing.F) {
	f.Add("./a.c:2:3: runtime error: index\n    #0 0x1 in main a.c:2\n")
	f.Add("Exception in thread \"main\" E\n\tat A.main(Main$0.java:1)")
	f.Add("Traceback (most recent call last):\n  File \"./a.c\", line 1\nE\na.c:1:1: warning: w [-Wformat=]")
	f.Fuzz(func(t *testing.T, text string) {
		files := Files{"a.c": []byte(text), "a.py": []byte(text)}
		files.Fingerprint("a.c")
		parseWarnings(text, files)
		sanitized, _ := parseSanitizer(text, files, true)
		for _, l := range []*Location{sanitized, parsePython(text, files), parseJava(text, files, []string{"a.c"}), parseCompileError(text, files)} {
			if l != nil && (!files.has(l.File) || l.Line < 1 || strings.ContainsAny(l.Message, "\n\x1b")) {
				t.Errorf("got %+v", l)
			}
		}
	})
}
