package proc

import (
	"bytes"
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

var space = []byte(" ")

// startMark returns the start time of a running process in clock ticks since
// boot, which is also what Claude Code and Qwen Code record as procStart.
func startMark(pid int) (mark string, running bool) {
	// This runs for every live session on every tick, and os.ReadFile makes ten system calls.
	var buffer [1024]byte
	var n int
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		n, err = unix.Read(fd, buffer[:])
		_ = unix.Close(fd)
	}
	if err != nil {
		return "", Shortage(err) || errors.Is(err, unix.EINTR) // one that cannot be asked about is not dead
	}
	// The second field is the command, which may hold spaces and brackets.
	const startTime = 19
	_, rest, _ := bytes.Cut(buffer[bytes.LastIndexByte(buffer[:n], ')')+1:n], space)
	if len(rest) == 0 || rest[0] == 'Z' || rest[0] == 'X' {
		return "", false
	}
	var field []byte
	for range startTime + 1 {
		field, rest, _ = bytes.Cut(rest, space)
	}
	return string(field), len(field) > 0
}

// Exists reports whether some process has pid, which is far cheaper than Alive.
func Exists(pid int) bool {
	_, err := unix.Getpgid(pid)
	return pid > 0 && err == nil
}
