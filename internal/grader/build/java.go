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
	"strings"

	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/runner"
)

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
