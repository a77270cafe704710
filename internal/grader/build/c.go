package build

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/runner"
)

// A dialect is one way to compile a source of C or C++.
type dialect struct {
	tool     *tool
	name     string // for -x, without which the compiler would take a.C for C++, and not know a.CPP
	standard string
}

// newestStandard stands for the first of newStandards that the compiler has.
const newestStandard = "newest"

var (
	cDialects = []dialect{{cTool, "c", "gnu11"}}
	// Contests' judges use these standards. The later ones take names such as data, and drop gets.
	cppDialects = []dialect{
		{cppTool, "c++", "gnu++17"}, {cppTool, "c++", "gnu++14"}, {cppTool, "c++", "gnu++11"},
		{cppTool, "c++", newestStandard},
	}
	// newStandards are C++26, 23 and 20, by the names that the first compilers to have them knew too.
	newStandards = []string{"gnu++2c", "gnu++2b", "gnu++2a"}
)

// dialectsOf returns the ways to compile a source, in the order in which to try them.
func dialectsOf(source string) []dialect {
	switch path.Ext(source) {
	case ".c":
		return cDialects
	case ".C": // That is C on Windows, and C++ on Unix.
		return slices.Concat(cDialects, cppDialects)
	}
	return cppDialects
}

func (d dialect) flags(t toolchain) []string {
	flags := []string{"-O2", "-DONLINE_JUDGE", fmt.Sprint("-fmax-errors=", maxErrors)}
	if !hasOwnStandard(t) {
		flags = append(flags, "-std="+d.standard)
	}
	// New compilers make errors of what old ones only warned of, such as a call with no declaration.
	if d.tool == cTool && !t.isClang {
		flags = append(flags, "-fpermissive")
	}
	if d.tool == cTool {
		flags = append(flags, "-fcommon")
	}
	return flags
}

func quietFlags(t toolchain) []string {
	if t.isClang {
		return []string{"-w", "-Wno-everything"} // The second also allows what -fpermissive does in gcc.
	}
	return []string{"-w"}
}

// A unit is a source, and the dialect in which it compiles.
type unit struct {
	source string
	dialect
}

func hasOwnStandard(t toolchain) bool {
	return slices.ContainsFunc(t.command, func(arg string) bool { return strings.HasPrefix(arg, "-std=") })
}

// buildNative builds the programs in C and C++.
func (j *job) buildNative(ctx context.Context, sources []string) error {
	if len(sources) > 1 {
		return j.buildFromObjects(ctx, sources)
	}
	source := sources[0]
	program := executable("0")
	used, failure, err := j.compileNative(ctx, source, dialectsOf(source), "-lm", "-o", program)
	switch {
	case err != nil:
		return err
	case used == nil:
		j.addFailure(source, failure)
	default:
		j.addNative(used.tool, []unit{*used}, program)
	}
	return nil
}

// compileNative tries some dialects in turn, and returns the first that takes the source.
// If none does, it returns the first try.
func (j *job) compileNative(
	ctx context.Context, source string, dialects []dialect, args ...string,
) (used *unit, failure compilation, err error) {
	var missing error
	for i, d := range dialects {
		t, err := j.use(ctx, d.tool)
		if err != nil {
			missing = cmp.Or(missing, err)
			continue
		}
		if d.standard == newestStandard {
			d.standard = t.newest
		}
		if d.standard == "" || i > 0 && d.tool == dialects[i-1].tool && hasOwnStandard(t) {
			continue
		}
		u := unit{source, d}
		c, err := j.compileUnit(ctx, t, u, args)
		if err != nil {
			return nil, c, err
		}
		if !c.failed {
			return &u, c, nil
		}
		failure = cmp.Or(failure, c)
		if c.stopped {
			break
		}
	}
	return nil, failure, missing
}

// compileUnit never reports a failure with the precompiled header, since
// g++ then refuses a few sources that are right, such as one that includes it twice.
func (j *job) compileUnit(ctx context.Context, t toolchain, u unit, args []string) (compilation, error) {
	args = slices.Concat(u.flags(t), quietFlags(t), j.inputFlags(u), args)
	if quicker, ok := j.withPrecompiled(ctx, t, u); ok {
		spent := j.spent
		if c, err := j.compile(ctx, quicker, args...); err == nil && !c.failed {
			return c, nil
		}
		j.spent = spent
	}
	return j.compile(ctx, t, args...)
}

// inputFlags names a source, and lets it find every header that was handed in.
func (j *job) inputFlags(u unit) (flags []string) {
	names := j.files.names()
	slices.SortStableFunc(names, func(a, b string) int { return distance(u.source, a) - distance(u.source, b) })
	for _, name := range names {
		folder := "./" + path.Dir(name)
		if files.HasExtension(name, headerExtensions...) && !slices.Contains(flags, folder) {
			flags = append(flags, "-iquote", folder)
		}
	}
	if j.asOnWindows {
		flags = append(flags, windowsFlags...)
	}
	return append(flags, "-x", u.name, "./"+u.source)
}

// addNative takes the program's units, the one with main first.
func (j *job) addNative(linker *tool, units []unit, program string) {
	e := entryPoint{
		tool: linker, source: units[0].source, args: []string{filepath.Join(j.sandbox.PathOf(j.dir), program)},
		inspector: func(runner.Command) Inspector { return j.bySanitizers(linker, units) },
	}
	for _, u := range units {
		e.uses = append(e.uses, u.source)
	}
	if !hasOwnStandard(j.states[units[0].tool].toolchain) {
		e.standard = "-O2 -std=" + units[0].standard
	}
	j.addProgram(e)
}

func executable(suffix string) string {
	name := "program" + suffix
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return path.Join(output, name)
}

// Many contestants include all of C++'s library, which takes three quarters of g++'s time. So a class
// shares that header, precompiled from a source of ours. g++ uses it only where it gives the same program.

const wholeLibrary = "bits/stdc++.h"

const (
	// minUses is how many builds it takes to repay precompiling.
	minUses = 3
	// minFreeSpace keeps the header's 100 MB from filling the disk for other builds.
	minFreeSpace = 1 << 30
)

type precompiledHeader struct {
	uses   atomic.Int64
	making sync.Once
	folder string // empty if it could not be made
}

// withPrecompiled returns a toolchain that finds the precompiled header, if that suits a source.
func (j *job) withPrecompiled(ctx context.Context, t toolchain, u unit) (_ toolchain, ok bool) {
	header := &j.header
	includesIt := bytes.Contains(j.files[u.source], []byte("<"+wholeLibrary+">"))
	if !includesIt || u.dialect != cppDialects[0] || t.isClang || j.asOnWindows || header.uses.Add(1) < minUses {
		return t, false
	}
	header.making.Do(func() { header.folder = j.precompile(ctx, t, u.dialect) })
	t.command = slices.Concat(t.command, []string{"-I", header.folder})
	t.needs.Paths = slices.Concat(t.needs.Paths, []string{header.folder})
	return t, header.folder != ""
}

// precompile returns the folder to search, or "". A failure costs only time, so it is not reported.
func (b *Builder) precompile(ctx context.Context, t toolchain, d dialect) (folder string) {
	if runner.FreeSpace(b.workspace) < minFreeSpace {
		return ""
	}
	const source = "library.h"
	product := path.Join("include", wholeLibrary+".gch")
	j := b.newJob(false)
	if j.save(Files{source: []byte("#include <" + wholeLibrary + ">\n"), product: nil}) != nil {
		return ""
	}
	args := slices.Concat(d.flags(t), quietFlags(t), []string{"-x", "c++-header", source, "-o", product})
	if c, err := j.compile(ctx, t, args...); err != nil || c.failed {
		_ = os.RemoveAll(j.dir)
		return ""
	}
	return filepath.Join(j.dir, "include")
}
