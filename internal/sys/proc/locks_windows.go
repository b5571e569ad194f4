package proc

import (
	"errors"

	"golang.org/x/sys/windows"

	"whowaits/internal/sys"
)

// LockHolders returns an entry for each of paths that is locked, without taking any lock:
// Windows refuses to read where another holds one, even past the file's end. The pid is
// zero, since it does not name the owner.
func LockHolders(paths []string) (map[string]int, error) {
	holders := map[string]int{}
	for _, path := range paths {
		file, err := sys.Open(path)
		if err != nil {
			continue
		}
		if _, err := file.Read(make([]byte, 1)); errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
			holders[path] = 0
		}
		_ = file.Close()
	}
	return holders, nil
}
