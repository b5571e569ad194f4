package ingest

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// watchLimit is half of what the system gives a user, which leaves the rest to editors and agents.
func watchLimit() int {
	const smallestDefault = 8192
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches") // then it is no number
	allowed, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		allowed = smallestDefault
	}
	return allowed / 2
}

// moreWatches is what a user can do about folders that are beyond watchLimit.
const moreWatches = `raise fs.inotify.max_user_watches with sysctl, and start "whowaits serve" again`

// sharedFileSystems raise no event for what another machine, or a virtual machine's host, writes.
var sharedFileSystems = []uint32{
	unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CEPH_SUPER_MAGIC,
}

// isShared reports whether a folder may change with no event.
func isShared(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) == nil && slices.Contains(sharedFileSystems, uint32(fs.Type)) //nolint:gosec // it has 32 bits
}
