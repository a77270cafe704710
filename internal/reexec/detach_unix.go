//go:build unix

package reexec

import "syscall"

// detached puts a copy in a session of its own.
// A new process group would not do. A Ctrl-Z between fork and exec
// would then stop the child, and we cannot stop while we wait for its exec.
// In a new session, it is discarded.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
