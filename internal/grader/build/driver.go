package build

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/runner"
)

// A driver is a short program of ours in a contestant's language, which asks that language's own compiler
// where the programs are. It takes the sources' paths, and prints a line for each finding:
//
//	program INDEX [PART]   a program starts in the source with that index
//	error INDEX TEXT       the text is one line of the reason why that source does not build

// drive runs a driver on some sources, and adds what it found. start says how to start one of the programs.
func (j *job) drive(
	ctx context.Context, t toolchain, args, sources []string, start func(source, part string) entryPoint,
) error {
	c, err := j.compile(ctx, t, slices.Concat(args, asPaths(sources))...)
	if err != nil {
		return err
	}
	programs, messages := parseFindings(c.output, len(sources))
	for i, source := range sources {
		if j.copies[source] {
			continue
		}
		for _, part := range programs[i] {
			e := start(source, part)
			e.source = source
			e.uses = sources
			j.addProgram(e)
		}
		if messages[i] != "" {
			j.addFailure(source, compilation{output: messages[i]})
		}
	}
	if c.failed {
		j.addFailure(sources[0], c)
	}
	return nil
}

// parseFindings returns the programs and the message of each source. It passes over any other line.
func parseFindings(text string, sources int) (programs [][]string, messages []string) {
	programs = make([][]string, sources)
	messages = make([]string, sources)
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		number, rest, _ := strings.Cut(rest, " ")
		index, err := strconv.Atoi(number)
		switch {
		case err != nil || index < 0 || index >= sources:
		case kind == "program":
			programs[index] = append(programs[index], rest)
		case kind == "error":
			messages[index] += rest + "\n"
		}
	}
	return programs, messages
}

//go:embed drivers/driver.py
var pythonDriver string

// buildPython writes each file's bytecode beside it. So what has compiled is exactly what runs.
func (j *job) buildPython(ctx context.Context, sources []string) error {
	t, err := j.use(ctx, pythonTool)
	if err != nil {
		return err
	}
	args := []string{"-I", "-X", "utf8", "-W", "ignore", "-c", pythonDriver}
	return j.drive(ctx, t, args, sources, func(source, levels string) entryPoint {
		file := filepath.Join(j.sandbox.PathOf(j.dir), source)
		start := []string{file + "c"}
		if levels != "" {
			start = []string{"-c", runAsModule, file, levels}
		}
		return entryPoint{
			tool: pythonTool, args: append([]string{t.command[0], "-E", "-s", "-B"}, start...),
			inspector: j.byTraceback(func(output string) *Location { return parsePython(output, j.files) }),
		}
	})
}

// runAsModule starts a file as python3 -m would, from some levels above its folder.
const runAsModule = `import os, runpy, sys
parts = sys.argv[1][:-len(".py")].split(os.sep)
top = -1 - int(sys.argv[2])
sys.path[:1] = [os.sep.join(parts[:top]) or os.sep]
del sys.argv[1:]
runpy.run_module(".".join(parts[top:]), run_name="__main__", alter_sys=True)
`

//go:embed drivers/Driver.java
var javaDriver []byte

// jvmFlags make a JVM small and quick to start.
var jvmFlags = []string{"-XX:+UseSerialGC", "-XX:-UsePerfData"}

// compilerFlags suit a JVM that compiles one program and exits.
var compilerFlags = append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1"}, jvmFlags...)

// compileDriver returns the driver's classes.
func (b *Builder) compileDriver(ctx context.Context, javac toolchain) (Files, error) {
	j := b.newJob(false)
	if err := j.save(Files{"Driver.java": javaDriver}); err != nil {
		return nil, err
	}
	defer os.RemoveAll(j.dir)
	var args []string
	for _, flag := range compilerFlags {
		args = append(args, "-J"+flag)
	}
	c, err := j.compile(ctx, javac, append(args, "-proc:none", "-d", output, "Driver.java")...)
	if err != nil {
		return nil, err
	}
	if c.failed {
		return nil, errors.New(javac.command[0] + " fails: " + strings.Join(linesOf(c.output), " / "))
	}
	classes := Files{}
	for _, file := range runner.Glob(filepath.Join(j.dir, output, "*.class")) {
		if classes[filepath.Base(file)], err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	return classes, nil
}

func (j *job) buildJava(ctx context.Context, sources []string) error {
	t, err := j.use(ctx, javaTool)
	if err != nil {
		return err
	}
	for name, content := range t.classes {
		if err := os.WriteFile(filepath.Join(j.dir, output, name), content, 0o666); err != nil {
			return safefile.ExplainTemp(errors.Unwrap(err))
		}
	}
	// These declare no class, and an IDE makes them unasked.
	classes := slices.DeleteFunc(slices.Clone(sources), func(name string) bool {
		return path.Base(name) == "module-info.java" || path.Base(name) == "package-info.java"
	})
	programs := len(j.programs)
	args := append(slices.Clone(compilerFlags), "-cp", output, "Driver", output)
	if len(classes) > 0 {
		err = j.drive(ctx, t, args, classes, func(_, part string) entryPoint {
			folder, class, _ := strings.Cut(part, " ")
			classPath := filepath.Join(j.sandbox.PathOf(j.dir), output, folder)
			return entryPoint{
				tool: javaTool, args: javaArgs(t, classPath, class, j.options.Limits),
				inspector: j.byTraceback(func(output string) *Location { return parseJava(output, j.files, classes) }),
			}
		})
	}
	if err == nil && len(j.programs) == programs && len(j.failures) == 0 {
		j.addNote(NewFailure(NoMainMethod, "", sources...))
	}
	return err
}

func javaArgs(t toolchain, classPath, class string, limits runner.Limits) []string {
	const jvmItself = 48 // MB
	megabytes := limits.Memory >> 20
	memory := []string{
		fmt.Sprintf("-Xmx%dm", max(8, megabytes-jvmItself)),
		"-XX:NewRatio=5", // One array can then take most of the heap.
		fmt.Sprintf("-Xss%dm", min(max(1, megabytes/2), 1024)),
		"-XX:+ExitOnOutOfMemoryError", // in whichever thread that happens
	}
	return slices.Concat(t.command, jvmFlags, memory, []string{"-DONLINE_JUDGE=true", "-cp", classPath, class})
}

// OutOfHeap reports whether a JVM of ours ended the run because the heap was full.
// It is given the end of standard output, where the JVM itself says so.
func (p Program) OutOfHeap(outcome runner.Outcome, outputEnd []byte) bool {
	const exitCode = 3
	const message = "Terminating due to java.lang.OutOfMemoryError"
	return p.IsJava && outcome.ExitCode == exitCode && bytes.Contains(outputEnd, []byte(message))
}
