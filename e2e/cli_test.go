//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/internal/server/wire"
)

// A recorded session: one prompt, "Describe the invoice model", and its reply.
const recordedID = "899d5f1d-ad83-42ba-95f7-535098cf4189"

// cli runs a command against the world's data folder and returns its output.
func (w *world) cli(args ...string) string {
	w.t.Helper()
	return w.mustRun(binary, append(args, "--data", w.data)...)
}

func cliJSON[T any](w *world, args ...string) (answer T) {
	w.t.Helper()
	check(w.t, json.Unmarshal([]byte(w.cli(append(args, "--json")...)), &answer))
	return answer
}

// wait writes the status file of a session that has waited for permission since ago.
func (w *world) wait(id, name string, ago time.Duration) {
	w.t.Helper()
	file, err := json.Marshal(map[string]any{
		"pid": os.Getpid(), "sessionId": id, "cwd": w.project, "name": name, "status": "waiting",
		"waitingFor": "permission prompt", "statusUpdatedAt": time.Now().Add(-ago).UnixMilli(),
	})
	check(w.t, err)
	w.write(fmt.Sprintf(".claude/sessions/%s.json", id), string(file))
}

func TestCommandsWithNoDaemon(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	advises := func() {
		t.Helper()
		for _, args := range [][]string{{}, {"timeline"}, {"history"}, {"show", recordedID}} {
			w.refuses(append(args, "--data", w.data), "whowaits serve")
		}
	}
	advises()
	// A crash leaves the daemon's address behind in the data folder.
	w.serve().Stop(syscall.SIGKILL)
	advises()
}

func TestWhoWaitsCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.wait("short", "Brief \x1b[2Jpause", 3*time.Minute)
	w.wait("long", "Long pause", 52*time.Minute)
	d := w.serve()
	d.awaitStatus("short", "blocked permission")
	d.awaitStatus("long", "blocked permission")

	out := w.cli()
	mentions(t, out, "Long pause", "52m", "Brief", "claude")
	if strings.Index(out, "Long pause") > strings.Index(out, "Brief") || strings.Contains(out, "\x1b") {
		t.Errorf("want the longest wait first and no control sequence, got %q", out)
	}
	equal(t, "--json", d.live(), cliJSON[wire.LiveView](w).Sessions)

	w.env = append(w.env, "WHOWAITS_DATA="+w.data)
	mentions(t, w.mustRun(binary), "Long pause")
}

func TestCommandsFindTheDaemonsOwnToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.env = slices.DeleteFunc(w.env, func(v string) bool { return strings.HasPrefix(v, "WHOWAITS_TOKEN=") })
	w.wait("asker", "Fix VAT rounding", time.Minute)
	w.start()
	eventually(t, func() string {
		if out := w.mustRun(binary); !strings.Contains(out, "Fix VAT rounding") {
			return "whowaits printed " + out
		}
		return ""
	})
}

func TestTimelineCommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	d := w.serve()
	w.wait("asker", "Fix VAT rounding", 0)
	d.awaitStatus("asker", "blocked permission")
	check(t, os.Remove(filepath.Join(w.home, ".claude", "sessions", "asker.json")))
	entries := d.awaitTimeline("asker", "blocked permission", "gone")

	mentions(t, w.cli("timeline"), "blocked", "claude")
	slices.Reverse(entries)
	equal(t, "--json", entries, cliJSON[wire.TimelinePage](w, "timeline").Entries)
}

func TestHistoryAndShowCommands(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, agent := range []string{"claude", "codex"} {
		folder := "." + agent
		check(t, os.CopyFS(filepath.Join(w.home, folder), os.DirFS(filepath.Join(root, "testdata", "captures", agent, folder))))
	}
	d := w.serve()

	mentions(t, w.cli("history"), "claude", "codex", "shop")
	page := cliJSON[wire.SessionPage](w, "history")
	equal(t, "total", d.api().Sessions().Total, page.Total)
	if len(page.Sessions) == 0 {
		t.Error("history --json lists nothing")
	}

	mentions(t, w.cli("show", recordedID), "Mock reply to: Describe the invoice model")
	mentions(t, dump(cliJSON[any](w, "show", recordedID)), recordedID, "Mock reply to: Describe the invoice model")
	w.refuses([]string{"show", "no-such-session", "--data", w.data}, "no-such-session")
}
