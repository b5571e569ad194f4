package ingest

import (
	"io/fs"
	"syscall"
)

// inodeChange returns the inode and when it last changed, which a rewrite
// cannot set back as it can the modification time.
func inodeChange(info fs.FileInfo) (changed, inode int64) {
	st, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, 0
	}
	return st.Ctim.Nano(), int64(st.Ino)
}
