package runner

import (
	"os"

	"golang.org/x/sys/unix"
)

// scratchFile returns a regular file that lives in memory.
// It needs no folder, and no disk slows a program down.
func scratchFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("candy", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "a file in memory"), nil
}

// seal keeps a program from filling the memory through its standard input.
func seal(file *os.File) { _, _ = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_GROW) }

// FreeSpace returns how many bytes can be written in a folder, or 0 if that is not known.
func FreeSpace(folder string) uint64 {
	var disk unix.Statfs_t
	_ = unix.Statfs(folder, &disk)
	return disk.Bavail * uint64(disk.Bsize)
}
