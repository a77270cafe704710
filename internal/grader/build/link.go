package build

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/files"
)

// An object is a compiled source of C or C++.
type object struct {
	unit
	file string
	symbols
	// isHelperOnly is true of a source of C that was also compiled as C++, for a program in that language.
	isHelperOnly bool
}

// symbols are the global names in an object.
type symbols struct {
	defined   map[string]bool
	undefined []string
}

func (s symbols) hasMain() bool { return s.defined["main"] || s.defined["_main"] }

// buildFromObjects compiles each source by itself. It then links each one that defines main with
// the others that it needs. So a draft, a test or a scrap beside a program does it no harm.
func (j *job) buildFromObjects(ctx context.Context, sources []string) error {
	objects, compileErr := j.compileObjects(ctx, sources)
	hasMain := false
	for _, o := range objects {
		if !o.hasMain() || o.isHelperOnly || j.copies[o.source] || len(j.programs) > MaxPrograms {
			continue
		}
		hasMain = true
		if err := j.link(ctx, withHelpers(o, objects)); err != nil {
			return err
		}
	}
	if !hasMain && len(j.failures) == 0 && compileErr == nil {
		j.addNote(NewFailure(NoMainFunction, "", sources...))
	}
	return compileErr
}

// compileObjects goes on after an error, since one missing compiler may leave a program for the other.
func (j *job) compileObjects(ctx context.Context, sources []string) (objects []*object, firstErr error) {
	add := func(source string, dialects []dialect, isHelperOnly bool) {
		o := &object{file: path.Join(output, fmt.Sprint(len(objects), ".o"))}
		o.isHelperOnly = isHelperOnly
		used, failure, err := j.compileNative(ctx, source, dialects, "-c", "-o", o.file)
		if used != nil {
			o.unit = *used
			o.symbols, err = j.symbolsOf(ctx, o)
			objects = append(objects, o)
		} else if err == nil && !isHelperOnly && !j.copies[source] {
			j.addFailure(source, failure)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	for _, source := range sources {
		add(source, dialectsOf(source), false)
	}
	isCppProgram := func(o *object) bool { return o.tool == cppTool && o.hasMain() }
	hasCppProgram := slices.ContainsFunc(objects, isCppProgram)
	for _, source := range sources {
		isProgram := slices.ContainsFunc(objects, func(o *object) bool { return o.source == source && o.hasMain() })
		if hasCppProgram && !isProgram && files.HasExtension(source, ".c") {
			add(source, cppDialects, true)
		}
	}
	return objects, firstErr
}

func (j *job) symbolsOf(ctx context.Context, o *object) (symbols, error) {
	t := j.states[o.tool].toolchain
	command := j.sandbox.Compiler([]string{t.nm, "-P", "-g", o.file}, t.needs, j.dir)
	table, err := j.runner.Output(ctx, command, compilerLimits)
	if err != nil {
		return symbols{}, fmt.Errorf("%s %w", t.nm, err)
	}
	return parseSymbols(table), nil
}

// parseSymbols reads the portable output of nm: a line for each symbol, with its name and then its type.
func parseSymbols(table string) symbols {
	s := symbols{defined: map[string]bool{}}
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2 || fields[1] == "w" || fields[1] == "v": // weak, and not defined
		case fields[1] == "U":
			s.undefined = append(s.undefined, fields[0])
		default:
			s.defined[fields[0]] = true
		}
	}
	return s
}

// withHelpers returns a program's object, and then the others that it needs, as a linker takes them
// from a library. Of several that define a name, it takes the nearest.
func withHelpers(main *object, objects []*object) []*object {
	helpers := slices.DeleteFunc(slices.Clone(objects), (*object).hasMain)
	slices.SortStableFunc(helpers, func(a, b *object) int {
		return cmp.Compare(distance(main.source, a.source), distance(main.source, b.source))
	})
	linked := []*object{main}
	for i := 0; i < len(linked); i++ {
		for _, name := range linked[i].undefined {
			defines := func(o *object) bool { return o.defined[name] }
			if helper := slices.IndexFunc(helpers, defines); helper >= 0 && !slices.ContainsFunc(linked, defines) {
				linked = append(linked, helpers[helper])
			}
		}
	}
	return linked
}

// link takes the objects of one program, the one with main first.
func (j *job) link(ctx context.Context, objects []*object) error {
	linker := cTool
	var units []unit
	var args []string
	for _, o := range objects {
		units = append(units, o.unit)
		args = append(args, o.file)
		if o.tool == cppTool {
			linker = cppTool
		}
	}
	program := executable(strconv.Itoa(len(j.programs)))
	c, err := j.compile(ctx, j.states[linker].toolchain, append(args, "-lm", "-o", program)...)
	switch {
	case err != nil:
		return err
	case c.failed:
		j.addFailure(units[0].source, c)
	default:
		j.addNative(linker, units, program)
	}
	return nil
}
