package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// LockHolders returns the pid that holds a lock on each of paths that is
// locked. It reads the kernel's table: taking a lock to test it, however
// briefly, could make its owner fail to get it.
func LockHolders(paths []string) (map[string]int, error) {
	table, err := os.ReadFile("/proc/locks")
	if err != nil {
		return nil, fmt.Errorf("read the lock table: %w", err)
	}
	type lock struct {
		pid    int
		device string
	}
	byInode := map[string][]lock{}
	for line := range strings.Lines(string(table)) {
		// 1: FLOCK  ADVISORY  WRITE 4242 fe:01:1234 0 EOF
		// A process that only waits for the lock has "->" as its second field.
		f := strings.Fields(line)
		if len(f) < 6 || f[1] == "->" {
			continue
		}
		pid, _ := strconv.Atoi(f[4])
		if cut := strings.LastIndexByte(f[5], ':'); cut > 0 {
			inode := f[5][cut+1:]
			byInode[inode] = append(byInode[inode], lock{max(pid, 0), f[5][:cut]})
		}
	}
	holders := map[string]int{}
	for _, path := range paths {
		var st unix.Stat_t
		if unix.Stat(path, &st) != nil {
			continue
		}
		device := fmt.Sprintf("%02x:%02x", unix.Major(st.Dev), unix.Minor(st.Dev))
		for _, l := range byInode[strconv.FormatUint(st.Ino, 10)] {
			// On btrfs and overlayfs, stat and the table name different devices.
			held := l.device == device
			if !held {
				held, err = hasOpen(l.pid, &st)
				if err != nil {
					return nil, fmt.Errorf("find who holds %s: %w", path, err)
				}
			}
			if held {
				holders[path] = l.pid
			}
		}
	}
	return holders, nil
}

func hasOpen(pid int, file *unix.Stat_t) (bool, error) {
	dir := fmt.Sprintf("/proc/%d/fd", pid)
	descriptors, err := os.ReadDir(dir)
	if Shortage(err) {
		return false, err
	}
	for _, fd := range descriptors {
		var st unix.Stat_t
		if unix.Stat(filepath.Join(dir, fd.Name()), &st) == nil && st.Dev == file.Dev && st.Ino == file.Ino {
			return true, nil
		}
	}
	return false, nil
}
