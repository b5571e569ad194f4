//go:build !linux

package ingest

import "runtime"

// watchLimit is small on Windows, where each watch has a buffer of 64 KiB. Where fsnotify
// uses kqueue it would open every file in a watched folder, so nothing is watched there.
func watchLimit() int {
	if runtime.GOOS == "windows" {
		return 1024
	}
	return 0
}

// moreWatches is empty, since no setting of these systems moves watchLimit.
const moreWatches = ""

func isShared(string) bool { return false }
