//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

// A past is a world whose data folder holds things that no transcript could bring back.
type past struct {
	*world
	kept    *agenttest.Claude // its transcript is still there, unlike that of "gone"
	bearer  string            // of a paired device
	entries []wire.Entry
}

// newPast returns a past, and the daemon that has lived it.
func newPast(t *testing.T) (*past, daemon) {
	t.Helper()
	p := &past{world: newWorld(t)}
	p.kept = p.transcript("kept")
	gone := p.transcript("gone")
	p.claudeSays("gone", "busy")
	d := p.serve()
	d.awaitStatus("gone", "working")
	p.claudeSays("gone", "waiting")
	d.awaitStatus("gone", "blocked permission")
	check(t, errors.Join(os.Remove(p.place(".claude/sessions/gone.json")), os.Remove(p.place(gone.File()))))
	p.entries = d.awaitEntries("gone", 2)
	d.awaitMissing("gone")
	d.patch("/api/agents/gone", `{"title": "Only copy", "pinned": true}`)
	p.bearer = d.pair("phone")
	return p, d
}

// check finds all of p in a daemon, with so many prompts in the transcript that is left.
func (p *past) check(d daemon, prompts int) {
	t := d.t
	t.Helper()
	d.awaitTotals("kept", harness.Counts{Prompts: prompts, Tokens: wire.Tokens{Input: int64(10 * prompts), Output: int64(5 * prompts)}})
	pinned := get[*document](d, "/api/agents?pinned=true")
	equal(t, "the pinned session", `[["gone","Only copy",true]]`, pinned.Get("sessions.#.[id,title,source_missing]").Raw)
	equal(t, "its prompts", []string{"go"}, d.prompts("gone"))
	equal(t, "its timeline", len(p.entries), len(d.entries("gone")))
	equal(t, "what a search finds", []string{"gone", "kept"}, get[*document](d, "/api/search?q=done").texts("results.#.session_id"))
	sessions, sum := harness.Sum(d.api().Sessions().Clients)
	equal(t, "sessions and prompts in all", [2]int{2, prompts + 1}, [2]int{sessions, sum.Prompts})
	equal(t, "whether the device is let in", true, d.admits(p.bearer))
}

// copy returns p with a home and a data folder of its own.
func (p *past) copy(t *testing.T) *past {
	t.Helper()
	c := &past{newWorld(t), new(*p.kept), p.bearer, p.entries}
	check(t, errors.Join(os.CopyFS(c.home, os.DirFS(p.home)), os.CopyFS(c.data, os.DirFS(p.data))))
	return c
}

func (w *world) database() string { return filepath.Join(w.data, "whowaits.db") }

func (d daemon) awaitEntries(id string, n int) (entries []wire.Entry) {
	d.t.Helper()
	eventually(d.t, func() string {
		entries = d.entries(id)
		return difference("entries of "+id, n, len(entries))
	})
	return entries
}

func (d daemon) awaitMissing(id string) {
	d.t.Helper()
	eventually(d.t, func() string {
		return difference("source_missing of "+id, true, d.api().Session(id).SourceMissing)
	})
}

func (d daemon) awaitLog(text string) {
	d.t.Helper()
	eventually(d.t, func() string {
		if log := d.Stderr.String(); !strings.Contains(log, text) {
			return fmt.Sprintf("the log lacks %q:\n%s", text, log)
		}
		return ""
	})
}

func (d daemon) patch(path, body string) {
	d.t.Helper()
	check(d.t, d.Send(d.t.Context(), http.MethodPatch, path, []byte(body), nil))
}

// pair returns the bearer of a new device.
func (d daemon) pair(name string) string {
	d.t.Helper()
	code := d.post("/api/pairings", map[string]any{"role": "operator"}).Get("code").Str
	return d.post("/pair", map[string]any{"code": code, "device_name": name}).Get("bearer").Str
}

func (d daemon) revoke(name string) {
	d.t.Helper()
	id := get[*document](d, "/api/devices").Get(`devices.#(name=="` + name + `").id`).Str
	check(d.t, d.Revoke(d.t.Context(), id))
}

func (d daemon) admits(bearer string) bool {
	_, err := d.As(bearer).Me(d.t.Context())
	return err == nil
}

func (d daemon) has(id string) bool {
	_, err := d.Session(d.t.Context(), id)
	return err == nil
}

// eachWriter runs a test with this program, and with the first release's.
func eachWriter(t *testing.T, test func(t *testing.T, program string)) {
	t.Helper()
	t.Run("today's", func(t *testing.T) { t.Parallel(); test(t, binary) })
	t.Run("the release", func(t *testing.T) { t.Parallel(); test(t, release(t)) })
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// withOwnMounts reports whether the test may mount file systems that no other process sees.
// If not, it runs the test again in a process that may, or skips it where none can.
func withOwnMounts(t *testing.T, flags ...string) bool {
	t.Helper()
	const inside = "WHOWAITS_TEST_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		return true
	}
	again := exec.CommandContext(t.Context(), os.Args[0], append(flags, "-test.v", "-test.run=^"+t.Name()+"$")...)
	again.Env = append(os.Environ(), inside+"=1", "WHOWAITS_BIN="+binary)
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := again.CombinedOutput()
	if again.Process == nil || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("there is no private mount namespace here: %v\n%s", err, out)
	} else if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return false
}

// mountDisk puts an empty disk of some MiB over a folder, for the rest of a test that has its own mounts.
func mountDisk(t *testing.T, folder string, size int) {
	t.Helper()
	check(t, os.MkdirAll(folder, 0o700))
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=0700", size)); err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
}
