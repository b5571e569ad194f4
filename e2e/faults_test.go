//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/sys/proc"
)

// transcript writes a finished Claude Code session of one turn, and returns its writer.
func (w *world) transcript(id string) *agenttest.Claude {
	w.t.Helper()
	c := &agenttest.Claude{ID: id, Clock: agenttest.LongAgo()}
	w.write(c.File(), c.Turn("go"))
	return c
}

// claudeSays writes a status file that names the test as Claude Code's process.
func (w *world) claudeSays(id, status string) {
	w.t.Helper()
	self, _ := proc.Identify(os.Getpid())
	w.write(".claude/sessions/"+id+".json", agenttest.Line(agenttest.Object{
		"pid": self.PID, "procStart": self.Start, "sessionId": id, "cwd": w.project,
		"status": status, "waitingFor": "permission prompt", "statusUpdatedAt": time.Now().UnixMilli(),
	}))
}

func (w *world) files() agenttest.Home { return agenttest.Home{T: w.t, Dir: w.home} }

// place returns a path under the home folder, whose own folder exists.
func (w *world) place(name string) string {
	w.t.Helper()
	path := filepath.Join(w.home, name)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

// awaitPrompts waits until History has just these sessions, with so many prompts each
// and none with its source missing.
func (d daemon) awaitPrompts(want map[string]int) {
	d.t.Helper()
	eventually(d.t, func() string {
		page, got := d.api().Sessions(), map[string]int{}
		for _, s := range append(page.Sessions, page.Running...) {
			if s.SourceMissing {
				d.t.Fatalf("the source of %s is called missing", s.ID)
			}
			if s.Prompts > 0 {
				got[s.ID] = s.Prompts
			}
		}
		return difference("prompts", want, got)
	})
}

// checkPeak fails if a process has ever had more than so many MiB resident.
func checkPeak(t *testing.T, pid, most int) {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(t, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kib int
	_, err = fmt.Sscan(line, &kib)
	check(t, err)
	t.Logf("peak memory: %d MiB", kib>>10)
	if kib>>10 > most {
		t.Errorf("that is over %d MiB", most)
	}
}
