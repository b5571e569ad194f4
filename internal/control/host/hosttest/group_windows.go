package hosttest

import "syscall"

// ownGroup detaches a process in the way that agents detach their shell commands.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
