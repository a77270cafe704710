package runner

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return nil }

func killGroup(leader *os.Process) { _ = leader.Kill() }

// On Windows the size of a program's stack is set when it is linked.
func allowStack(int64) {}

// Executable reports whether a file can be run as a program.
func Executable(info os.FileInfo) bool {
	return info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(info.Name()), ".exe")
}
