//go:build unix

package proc

import (
	"io/fs"
	"syscall"
)

// SameOwner reports whether two files belong to one user.
func SameOwner(a, b fs.FileInfo) bool {
	first, ok1 := a.Sys().(*syscall.Stat_t)
	second, ok2 := b.Sys().(*syscall.Stat_t)
	return ok1 && ok2 && first.Uid == second.Uid
}
