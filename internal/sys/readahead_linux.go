package sys

import "golang.org/x/sys/unix"

// ReadAhead asks the system to fetch up to n bytes at the start of a file, which will be read soon.
func ReadAhead(path string, n int64) {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Fadvise(file, 0, n, unix.FADV_WILLNEED)
		_ = unix.Close(file)
	}
}
