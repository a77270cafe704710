package reexec

import "syscall"

// detached keeps Ctrl-C from a copy and its children.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
