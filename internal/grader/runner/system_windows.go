package runner

import (
	"os"
	"path/filepath"
	"strings"
)

// Executable reports whether a file can be run as a program.
func Executable(info os.FileInfo) bool {
	return info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(info.Name()), ".exe")
}

// On Windows a program inherits no limits. The size of its stack is set when it is linked.

func (Limits) setInherited()              {}
func (Limits) inheritedCaveats() []string { return nil }
