package proc

import (
	"bytes"
	"fmt"
	"os"
)

func jobOf(pid int) (j job, ok bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return job{}, false
	}
	var state string
	var parent, session int
	afterCommand := string(stat[bytes.LastIndexByte(stat, ')')+1:])
	_, err = fmt.Sscan(afterCommand, &state, &parent, &j.group, &session, &j.terminal, &j.foreground)
	j.stopped = state == "T" || state == "t"
	return j, err == nil && state != "Z" && state != "X"
}
