//go:build !unix

package proc

import "io/fs"

// SameOwner reports whether two files belong to one user. Here a FileInfo does
// not say, and no folder for temporary files is shared, so it is taken as true.
func SameOwner(_, _ fs.FileInfo) bool { return true }
