package submission

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/runner"
)

// A Program is a contestant that is ready to run.
type Program struct {
	Name string
	Args []string
}

// FromCommand splits a command into words as a shell would.
func FromCommand(command string) (Program, error) {
	args, err := runner.Split(command)
	if err != nil {
		return Program{}, errors.New(strings.ToLower(err.Error()))
	}
	if len(args) == 0 {
		return Program{}, errors.New("no command")
	}
	for _, word := range args {
		unquoted := slices.Contains(strings.Fields(command), word)
		if unquoted && isShellOperator(word) {
			return Program{}, fmt.Errorf(
				"no shell runs, so %s would be an argument; quote it, or use sh -c", word)
		}
	}
	return Program{Name: command, Args: args}, nil
}

func isShellOperator(word string) bool {
	isRedirection := strings.IndexAny(strings.TrimPrefix(word, "2"), "<>") == 0
	return isRedirection || slices.Contains([]string{"|", "||", "&&", ";"}, word)
}

// FromFolder returns the executable files in a folder, in natural order, and the names of
// the other entries. Each program is named after its file. Names that start with a dot are ignored.
func FromFolder(dir string) (programs []Program, others []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		// filepath.Join would drop the folder ".", and then the program would be looked for in PATH.
		path := filepath.Clean(dir) + string(filepath.Separator) + entry.Name()
		info, err := os.Stat(path)
		if err == nil && runner.Executable(info) {
			programs = append(programs, Program{Name: entry.Name(), Args: []string{path}})
		} else {
			others = append(others, entry.Name())
		}
	}
	if len(programs) == 0 {
		return nil, nil, errors.New(dir + ": no executable files; for sources, use --source")
	}
	slices.SortFunc(programs, func(a, b Program) int { return files.CompareNames(a.Name, b.Name) })
	return programs, others, nil
}

// Uses reports whether a file is the program itself, or one of its arguments, such as a script.
func (p Program) Uses(file fs.FileInfo) bool {
	return slices.ContainsFunc(p.Args, func(word string) bool { return files.Same(word, file) })
}
