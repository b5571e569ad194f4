//go:build !linux

package mcpproxy

import "syscall"

// dieWithParent has no means here. If we are killed, the server sees its input end.
func dieWithParent() *syscall.SysProcAttr { return nil }
