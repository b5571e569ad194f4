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
	const startTime = 19
	mark, err := statField(pid, startTime)
	return mark, mark != "" || Shortage(err) || errors.Is(err, unix.EINTR) // one that cannot be asked about is not dead
}

// Parent returns the pid of a running process's parent.
func Parent(pid int) (int, error) {
	const ppid = 1
	field, err := statField(pid, ppid)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(field)
}

// statField returns one of the fields that follow the command in a running process's stat file.
func statField(pid, index int) (string, error) {
	// This runs for every live session on every tick, and os.ReadFile makes ten system calls.
	var buffer [1024]byte
	var n int
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		n, err = unix.Read(fd, buffer[:])
		_ = unix.Close(fd)
	}
	if err != nil {
		return "", err
	}
	// The second field is the command, which may hold spaces and brackets.
	_, rest, _ := bytes.Cut(buffer[bytes.LastIndexByte(buffer[:n], ')')+1:n], space)
	if len(rest) == 0 || rest[0] == 'Z' || rest[0] == 'X' {
		return "", unix.ESRCH
	}
	var field []byte
	for range index + 1 {
		field, rest, _ = bytes.Cut(rest, space)
	}
	return string(field), nil
}

// Exists reports whether some process has pid, which is far cheaper than Alive.
func Exists(pid int) bool {
	_, err := unix.Getpgid(pid)
	return pid > 0 && err == nil
}
