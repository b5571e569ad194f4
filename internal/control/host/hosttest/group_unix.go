//go:build unix

package hosttest

import "syscall"

// ownGroup detaches a process in the way that agents detach their shell commands.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
