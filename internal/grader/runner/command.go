package runner

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/candyring/candyring/internal/files/safefile"
)

// MaxThreads is how many threads a Sandboxed program may have, in all its processes.
const MaxThreads = 256

// A Command says how to start a program. With only Args, the program starts as a child of ours would.
type Command struct {
	Args []string
	// Env is added to our own variables. If the command is Sandboxed, it replaces them.
	Env    []string
	Folder Folder
	// Sandboxed means that Args start bubblewrap, and that the program is bubblewrap's child.
	Sandboxed bool
	// ProcessCap is how many processes and threads the kernel lets a Sandboxed program have, or 0.
	ProcessCap uint64
	// MergeStderr makes standard error a part of the output.
	MergeStderr bool
}

// Split splits a command line into words, as a shell would. On Windows, backslashes stay as they are.
func Split(line string) ([]string, error) { return split(line, filepath.Separator) }

func split(line string, separator rune) ([]string, error) {
	if separator != '\\' {
		return shellquote.Split(line)
	}
	const standIn = "\x00" // No argument can hold this.
	words, err := shellquote.Split(strings.ReplaceAll(line, `\`, standIn))
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, standIn, `\`)
	}
	return words, err
}

// SharesFolder reports whether the command's runs can touch the files of other runs by accident.
func (c Command) SharesFolder() bool { return !c.Sandboxed && !c.Folder.New }

// A Folder is where a program starts and writes. The zero value is the current folder, with no limit.
type Folder struct {
	Path string
	// New makes a folder inside Path for each run, and removes it afterwards.
	New bool
	// MaxSize is in bytes. A program that fills the folder further is stopped.
	MaxSize int64
}

// enter returns the folder for one run, and a function that ends its use.
func (f Folder) enter() (_ Folder, leave func(), err error) {
	if !f.New {
		return f, func() {}, nil
	}
	f.Path, err = os.MkdirTemp(f.Path, "run-")
	return f, func() { _ = os.RemoveAll(f.Path) }, err
}

// CheckSpace writes some bytes to the folder's disk, and removes them again. It tells whether a
// failure may have come from a full disk, which a program's own words cannot be trusted to tell.
func (f Folder) CheckSpace(size int) error {
	if f.Path == "" {
		return nil
	}
	file, err := os.CreateTemp(f.Path, ".space-")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = io.CopyN(file, rand.Reader, int64(size)) // Zeros would take no room on a disk that compresses.
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return safefile.ExplainTemp(cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func (f Folder) isOverfull() bool {
	const entrySize = 4 << 10 // Even an empty file takes room.
	if f.Path == "" {
		return false
	}
	var size int64
	_ = filepath.WalkDir(f.Path, func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil || size > f.MaxSize {
			return fs.SkipAll
		}
		if info, err := entry.Info(); err == nil {
			size += max(entrySize, info.Size())
		}
		return nil
	})
	return size > f.MaxSize
}

func (c Command) inFolder(folder Folder) *exec.Cmd {
	cmd := exec.Command(c.Args[0], c.Args[1:]...)
	cmd.Dir = folder.Path
	switch {
	case c.Sandboxed:
		cmd.Env = c.Env // A program can read the variables of bubblewrap, so that must not get ours either.
	case folder.Path != "":
		cmd.Env = append(cmd.Environ(), "TMPDIR="+folder.Path)
		cmd.Env = append(cmd.Env, c.Env...)
	}
	return cmd
}
