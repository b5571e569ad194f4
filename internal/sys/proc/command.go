package proc

import (
	"strings"
	"time"
	"unicode"

	"github.com/shirou/gopsutil/v4/process"
)

// Lookout watches for a shell command to be started by a process or its descendants.
type Lookout struct {
	PID     int
	Command string
	Since   time.Time // a process that is older is another run of it

	looks map[int32]int // how often each process has been looked at
}

// Running reports whether the command runs now. After the first calls it costs
// one listing of the pids.
func (l *Lookout) Running() bool {
	// Shells quote a command in their own ways, and drop the quotes when they exec it.
	want := wordsOf(l.Command)
	pids, err := process.Pids()
	if err != nil || strings.TrimSpace(want) == "" {
		return false
	}
	const enough = 2                      // the first look may come between fork and exec
	const slack = 1500 * time.Millisecond // start times are known to a second or so
	looks := make(map[int32]int, len(pids))
	for _, pid := range pids {
		looks[pid] = min(l.looks[pid]+1, enough)
		if l.looks[pid] == enough {
			continue
		}
		line, _ := (&process.Process{Pid: pid}).Cmdline() // one that has ended runs nothing
		if strings.Contains(wordsOf(line), want) && l.descends(int(pid)) && StartedAt(int(pid)).After(l.Since.Add(-slack)) {
			return true
		}
	}
	l.looks = looks
	return false
}

func (l *Lookout) descends(pid int) bool {
	const generations = 8
	for range generations {
		parent, err := Parent(pid)
		if err != nil || parent == l.PID {
			return err == nil
		}
		pid = parent
	}
	return false
}

// wordsOf returns the runs of letters and digits in text, with a space around each.
func wordsOf(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}
