package build

import (
	"bufio"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/runner"
)

// Executable puts a file that is ready to run in the sandbox, where it sees itself and its interpreter.
func (b *Builder) Executable(ctx context.Context, file string) Result {
	file, _ = filepath.Abs(file)
	words, err := interpreterLine(file)
	if err != nil {
		return ResultOf(err)
	}
	if len(words) == 0 {
		check := func(ctx context.Context) error { return b.checkLibraries(ctx, file) }
		return Result{Programs: []Program{{Command: b.sandbox.File(nil, runner.Tools{}, file), CheckSetup: check}}}
	}
	t, err := b.findInterpreter(ctx, words[0])
	if err != nil {
		return ResultOf(err)
	}
	args := append(slices.Clip(t.command), words[1:]...)
	check := func(ctx context.Context) error { return b.checkInterpreter(ctx, t, args) }
	return Result{Programs: []Program{{Command: b.sandbox.File(args, t.needs, file), CheckSetup: check}}}
}

// interpreterLine returns the words of a script's #! line, after any env. It returns none for another file.
func interpreterLine(file string) ([]string, error) {
	const maxLine = 256 // bytes, as in Linux
	content, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	line, _ := bufio.NewReader(io.LimitReader(content, maxLine)).ReadString('\n')
	line, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return nil, nil
	}
	words := strings.Fields(line)
	if len(words) > 1 && filepath.Base(words[0]) == "env" {
		isCommand := func(word string) bool { return !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") }
		words = words[max(0, slices.IndexFunc(words[1:], isCommand)+1):]
	}
	return words, nil
}

// findInterpreter runs nothing of a script's choosing, because the script's author wrote the name.
func (b *Builder) findInterpreter(ctx context.Context, name string) (toolchain, error) {
	if name == "python3" || name == "python" {
		return b.toolchain(ctx, pythonTool) // That sees through a version manager's shim.
	}
	path, err := exec.LookPath(name)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return toolchain{}, fmt.Errorf("the interpreter %s is not installed", name)
	}
	target, _ := filepath.EvalSymlinks(path)
	folder, _ := os.Stat(filepath.Dir(target))
	isSecret := slices.ContainsFunc(b.options.Secrets, func(secret string) bool {
		return files.Same(secret, folder)
	})
	if err != nil || !filepath.IsAbs(path) || isSecret {
		return toolchain{}, NewFailure(NoInterpreter, "", name)
	}
	t := toolchain{command: []string{path}, needs: runner.Tools{Paths: []string{path}}}
	installed(&t.needs, path)
	// Perl, Node and others keep their modules in a folder with their name.
	language := strings.TrimRight(filepath.Base(target), "0123456789.")
	t.needs.Paths = append(t.needs.Paths, runner.Glob("/usr/share/"+language+"*")...)
	return t, nil
}

// checkInterpreter runs an empty script.
func (b *Builder) checkInterpreter(ctx context.Context, t toolchain, args []string) error {
	empty, err := os.CreateTemp(b.workspace, "empty-")
	if err != nil {
		return safefile.ExplainTemp(err)
	}
	_ = empty.Close()
	command := b.sandbox.File(args, t.needs, empty.Name())
	if _, err := b.runner.Output(ctx, command, compilerLimits); err != nil {
		return fmt.Errorf("the interpreter %s does not work in the sandbox: it %w", t.command[0], err)
	}
	return nil
}

// checkLibraries has the dynamic loader find a program's libraries, without running the program.
func (b *Builder) checkLibraries(ctx context.Context, file string) error {
	binary, err := elf.Open(file)
	if err != nil {
		return nil // A file that is no binary has no libraries.
	}
	defer binary.Close()
	for _, segment := range binary.Progs {
		if segment.Type != elf.PT_INTERP {
			continue
		}
		loader, _ := io.ReadAll(io.LimitReader(segment.Open(), 4096))
		args := []string{strings.TrimRight(string(loader), "\x00"), "--list"}
		command := b.sandbox.File(args, runner.Tools{}, file)
		if _, err := b.runner.Output(ctx, command, compilerLimits); err != nil {
			return fmt.Errorf("%s needs a library that the sandbox does not show: its loader %w", file, err)
		}
	}
	return nil
}
