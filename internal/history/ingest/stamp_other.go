//go:build !linux && !darwin

package ingest

import "io/fs"

// inodeChange has nothing to go by here.
func inodeChange(fs.FileInfo) (changed, inode int64) { return 0, 0 }
