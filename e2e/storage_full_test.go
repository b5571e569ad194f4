//go:build e2e && linux

package e2e

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/sys/datadir"
)

// fill takes all the room that is left on the data folder's disk, and returns what gives it back.
func (w *world) fill() (free func()) {
	w.t.Helper()
	path := filepath.Join(w.data, "filler")
	// No more than is free now, or it would also take the reserve that a daemon gives up meanwhile.
	dir := datadir.Dir(w.data)
	if err := os.WriteFile(path, make([]byte, dir.Free()), 0o600); !errors.Is(err, syscall.ENOSPC) {
		check(w.t, err)
	}
	if dir.Full() == nil {
		w.t.Fatalf("the disk is not full: %d bytes are free", dir.Free())
	}
	return func() { check(w.t, os.Remove(path)) }
}

// allowThroughHook has Claude Code's hook ask for a permission, and allows it.
func (w *world) allowThroughHook(program string, d daemon, id, command string) {
	w.t.Helper()
	cmd := w.command(w.t.Context(), program, "hook", "claude", "--data", w.data)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_ENTRYPOINT=cli")
	cmd.Stdin = strings.NewReader(dump(map[string]any{
		"hook_event_name": "PermissionRequest", "session_id": id, "cwd": w.project,
		"tool_name": "Bash", "tool_input": map[string]string{"command": command},
	}))
	hook, err := harness.Start(cmd)
	check(w.t, err)
	defer hook.Stop(syscall.SIGKILL)
	row := d.await("an ask that can be answered", func(l wire.Live) bool { return l.ID == id && l.Ask != nil && l.Ask.Answerable })
	d.post("/api/agents/"+id+"/answer", map[string]any{"ask_id": row.Ask.ID, "decision": "allow"})
	eventually(w.t, func() string {
		return difference("the hook allows it", true, strings.Contains(hook.Stdout.String(), `"allow"`))
	})
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	if !withOwnMounts(t) {
		return
	}
	const told = "the history waits for room"
	w := newWorld(t)
	mountDisk(t, w.data, 16)
	c := w.transcript("one")
	w.claudeSays("one", "busy")
	d := w.serve()
	d.awaitStatus("one", "working")

	free := w.fill()
	w.allowThroughHook(binary, d, "asks", "make clean")
	w.files().Append(c.File(), c.Turn("more"))
	w.transcript("two")
	for _, step := range [][2]string{{"waiting", "blocked permission"}, {"busy", "working"}, {"waiting", "blocked permission"}} {
		w.claudeSays("one", step[0])
		d.awaitStatus("one", step[1])
	}
	d.awaitLog(told)
	mentions(t, w.cli("doctor"), "BROKEN", "is full")
	equal(t, "the prompts that were stored before", []string{"go"}, d.prompts("one"))

	free()
	d.awaitPrompts(map[string]int{"one": 2, "two": 1})
	d.awaitEntries("one", 3)
	equal(t, "answers on record", 1, len(get[*document](d, "/api/agents/asks/answers").Get("answers").Array()))
	equal(t, "how often the user was told", 1, strings.Count(d.Stderr.String(), told))
	d.stop(syscall.SIGTERM)
	entries := 0
	ask(t, w.database(), `SELECT COUNT(*) FROM timeline WHERE session_id = 'one'`, &entries)
	equal(t, "stored entries", 3, entries)

	free = w.fill()
	w.files().Append(c.File(), c.Turn("again"))
	d = w.start("--data", w.data)
	d.awaitStatus("one", "blocked permission")
	d.pair("phone")
	d.awaitLog(told)
	w.claudeSays("one", "busy")
	d.awaitStatus("one", "working")
	d.stop(syscall.SIGTERM)
	d = w.start("--data", w.data)
	d.awaitEntries("one", 4) // the last was in memory at the stop
	d.awaitLog(told)
	free()
	d.awaitPrompts(map[string]int{"one": 3, "two": 1})
	_, sum := harness.Sum(d.api().Sessions().Clients)
	equal(t, "totals", harness.Counts{Prompts: 4, Tokens: wire.Tokens{Input: 40, Output: 20}}, sum)
}

func TestOriginalsComeFirstOnANearlyFullDisk(t *testing.T) {
	t.Parallel()
	if !withOwnMounts(t) {
		return
	}
	w := newWorld(t)
	mountDisk(t, w.data, 16)
	c := w.transcript("one")
	d := w.serve()
	free := w.fill()
	filler, err := os.Stat(filepath.Join(w.data, "filler"))
	check(t, err)
	check(t, os.Truncate(filepath.Join(w.data, "filler"), filler.Size()-2<<20))

	w.files().Append(c.File(), c.Turn("squeezed"))
	brief := &agenttest.Claude{ID: "brief", Clock: agenttest.LongAgo()}
	w.write(brief.File(), brief.Turn("fleeting"))
	eventually(t, func() string {
		return difference("what the originals have", []string{"fleeting", "squeezed"},
			slices.Sorted(maps.Keys(wordsIn(t, filepath.Join(w.data, "originals"), regexp.MustCompile("squeezed|fleeting")))))
	})
	check(t, os.RemoveAll(w.place(".claude/projects")))
	equal(t, "the prompts while the index waits", []string{"go"}, d.prompts("one"))
	d.Stop(syscall.SIGKILL)

	d = w.start("--data", w.data)
	d.awaitLog("the history waits for room")
	free()
	d.settled()
	equal(t, "the prompts", []string{"go", "squeezed", "fleeting"}, append(d.prompts("one"), d.prompts("brief")...))
}
