//go:build !unix

package window

import "syscall"

func (w *Window) signal(syscall.Signal) {}
