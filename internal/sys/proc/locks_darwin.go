package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// LockHolders returns an entry for each of paths that is locked, without taking
// any lock. The pid is zero for flock locks, whose owner macOS does not name.
func LockHolders(paths []string) (map[string]int, error) {
	holders := map[string]int{}
	for _, path := range paths {
		file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		query := unix.Flock_t{Type: unix.F_WRLCK}
		if unix.FcntlFlock(file.Fd(), unix.F_GETLK, &query) == nil && query.Type != unix.F_UNLCK {
			holders[path] = max(int(query.Pid), 0)
		}
		_ = file.Close()
	}
	return holders, nil
}
