package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/grade"
	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/client/internal/suite"
)

const runHelp = `CMD is split into words as a shell would, but no shell runs. This is not a sandbox: a
program can do whatever you can. On Linux, wrap one that you do not trust in bubblewrap:

  --run 'bwrap --unshare-all --as-pid-1 --die-with-parent --new-session --cap-drop ALL --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --ro-bind bin/alice /program /program'`

// runFlags adds the limits on programs, and returns a function that checks and gives them.
func runFlags(cmd *cobra.Command) func() (runner.Limits, error) {
	memory := byteSize(128 << 20)
	cpu := cmd.Flags().Duration("time-limit", time.Second, "CPU time for one run")
	cmd.Flags().Var(&memory, "memory-limit", "memory for one run, in KB, MB or GB")
	return func() (runner.Limits, error) {
		if *cpu <= 0 || *cpu > 24*time.Hour {
			return runner.Limits{}, usageError("--time-limit must be above 0 and at most 24h")
		}
		return runner.Limits{Time: *cpu, Memory: int64(memory)}, nil
	}
}

func noteCaveat(con *console.Console) {
	if runner.Caveat != "" {
		con.Say("note: " + runner.Caveat)
	}
}

// A byteSize is a flag. As in contests, a KB is 1,024 bytes.
type byteSize int64

func (b *byteSize) String() string { return fmt.Sprintf("%dMB", *b>>20) }
func (*byteSize) Type() string     { return "size" }

func (b *byteSize) Set(text string) error {
	match := regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([KMG])(?:I?B)?$`).FindStringSubmatch(strings.ToUpper(text))
	if match != nil {
		number, _ := strconv.ParseFloat(match[1], 64)
		*b = byteSize(number * float64(int64(1)<<(10+10*strings.Index("KMG", match[2]))))
	}
	if match == nil || *b == 0 {
		return errors.New("give a size with its unit, such as 128MB")
	}
	return nil
}

func programOf(command string) (grade.Program, error) {
	args, err := shellquote.Split(command)
	if err == nil && len(args) == 0 {
		err = errors.New("no command")
	}
	for _, word := range args {
		operator := word == "|" || word == "||" || word == "&&" || word == ";" || strings.IndexAny(strings.TrimPrefix(word, "2"), "<>") == 0
		if operator && slices.Contains(strings.Fields(command), word) { // and so was not quoted
			err = fmt.Errorf("no shell runs, so %s would be an argument; quote it, or use sh -c", word)
		}
	}
	if err != nil {
		return grade.Program{}, usageError(fmt.Sprintf("--run %q: %s", command, strings.ToLower(err.Error())))
	}
	return grade.Program{Name: command, Args: args}, nil
}

// programsIn returns the executables in a folder, each named by its file.
func programsIn(con *console.Console, dir string) (programs []grade.Program, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, entry := range entries {
		// With no folder in its path, a program would be looked for in PATH.
		path := filepath.Clean(dir) + string(filepath.Separator) + entry.Name()
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		} else if info, err := os.Stat(path); err == nil && runner.Executable(info) {
			programs = append(programs, grade.Program{Name: entry.Name(), Args: []string{path}})
		} else {
			others = append(others, entry.Name())
		}
	}
	if len(programs) == 0 {
		return nil, errors.New(dir + ": no executable files; compile the sources first")
	}
	if len(others) > 0 {
		con.Say(fmt.Sprintf("note: passed over %d in %s that cannot be run: %s", len(others), dir, someOf(others)))
	}
	slices.SortFunc(programs, func(a, b grade.Program) int { return suite.NaturalOrder(a.Name, b.Name) })
	return programs, nil
}
