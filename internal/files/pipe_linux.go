package files

import (
	"os"

	"golang.org/x/sys/unix"
)

// enlargePipe lets a pipe hold more than its usual 64 KiB. The writer then waits
// less often, and one read can fill a whole block. It does nothing if f is no pipe.
func enlargePipe(f *os.File) {
	const size = 1 << 20 // the most that Linux allows an ordinary user by default
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) })
	}
}
