package build

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/grader/runner"
)

func TestThePrecompiledHeaderChangesOnlyTheTime(t *testing.T) {
	t.Parallel()
	b := newBuilder(t, "g++", "bwrap")
	if fixture.Must(b.toolchain(t.Context(), cppTool))(t).isClang || runner.FreeSpace(b.workspace) < minFreeSpace {
		t.Skip("no header would be precompiled")
	}
	const include = "#include <bits/stdc++.h>\n"
	const source = include + "int main() { std::cout << std::set<int>{4}.size(); }\n"
	build := func(text string) (*job, []byte) {
		j := b.run(t.Context(), Files{"a.cpp": []byte(text)}, false)
		program, _ := os.ReadFile(filepath.Join(j.dir, executable("0")))
		return j, program
	}
	_, want := build(source)
	if b.header.folder != "" || len(want) == 0 {
		t.Fatalf("one build gave %d bytes, and the header %q", len(want), b.header.folder)
	}
	b.header.uses.Store(minUses)
	if _, got := build(source); !bytes.Equal(got, want) || b.header.folder == "" {
		t.Errorf("the programs differ, or the header %q is missing", b.header.folder)
	}

	// With -H, g++ marks a precompiled header that it has used.
	j, _ := build(include + source)
	quicker, _ := j.withPrecompiled(t.Context(), b.states[cppTool].toolchain, unit{"a.cpp", cppDialects[0]})
	args := append(cppDialects[0].flags(quicker), "-H", "-fsyntax-only", "a.cpp")
	c := fixture.Must(j.compile(t.Context(), quicker, args...))(t)
	if !strings.HasPrefix(c.output, "! "+b.header.folder) {
		t.Errorf("g++ said %.200q", c.output)
	}
	if len(j.programs) != 1 || !strings.HasSuffix(j.programs[0].Toolchain, "gnu++17") {
		t.Errorf("a source that includes the header twice gave %+v", j.programs)
	}
	if _, _, err := b.runner.Tool(t.Context(), j.sandbox.Compiler([]string{"/bin/touch", b.header.folder + "/x"}, quicker.needs, j.dir), limits); err != nil {
		t.Fatal(err)
	}
	if entries := fixture.Must(os.ReadDir(b.header.folder))(t); len(entries) != 1 {
		t.Errorf("a compiler could write beside the header: %v", entries)
	}
}
