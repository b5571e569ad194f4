//go:build e2e && linux

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/server/wire"
)

var update = flag.Bool("update", false, "make the data folder of today's format in testdata/formats")

// todaysFormat is the number of SQLite migrations, and the name of their fixture.
func todaysFormat(t *testing.T) string {
	t.Helper()
	all := names(t, filepath.Join(root, "internal", "history", "store", "migrations", "sqlite"))
	number, _, _ := strings.Cut(all[len(all)-1], "_")
	return number
}

// A recording is what a daemon said of a data folder.
type recording struct {
	Bearer  string         // of its device
	Answers map[string]any // by route
}

func recordingOf(t *testing.T, fixture string) (was recording) {
	t.Helper()
	check(t, json.Unmarshal(readGzip(t, filepath.Join(fixture, "answers.json.gz")), &was))
	addNewerAgents(was.Answers)
	return was
}

// fixtureFlags keep a fixture from ageing, and from learning the name of this computer.
var fixtureFlags = []string{"--timeline-days", "36500", "--machine", "laptop"}

func TestDataFoldersOfEveryFormat(t *testing.T) {
	t.Parallel()
	formats := filepath.Join(root, "testdata", "formats")
	if _, err := os.Stat(filepath.Join(formats, todaysFormat(t))); err != nil {
		t.Errorf("%v; see the README beside it", err)
	}
	fixtures, err := filepath.Glob(filepath.Join(formats, "[0-9]*"))
	check(t, err)
	for _, fixture := range fixtures {
		was := recordingOf(t, fixture)
		if filepath.Base(fixture) == "0001" {
			correctCodexReport(was.Answers)
		}
		for name, change := range map[string]func([]byte) []byte{"sound": bytes.Clone, "damaged": garbageHeader} {
			t.Run(filepath.Base(fixture)+" "+name, func(t *testing.T) {
				w := newWorld(t)
				check(t, os.CopyFS(w.data, os.DirFS(fixture)))
				check(t, os.WriteFile(w.database(), change(readGzip(t, w.database()+".gz")), 0o600))
				w.copyCaptures("codex")
				d := w.start(append(fixtureFlags, "--data", w.data)...).settled()
				d.checkAnswers(was.Answers)
				equal(t, "whether the device is let in", true, d.admits(was.Bearer))
			})
		}
	}
}

func TestMakeDataFolder(t *testing.T) {
	if !*update {
		t.Skip("it runs only with -update")
	} else if !withOwnMounts(t, "-update") {
		return
	}
	w := newWorld(t)
	scripted := filepath.Join(w.dir, "scripted")
	check(t, exec.CommandContext(t.Context(), "go", "build", "-o", scripted, "whowaits/internal/control/host/hosttest/cmd/scripted").Run())
	// Paths are stored, and must be the same wherever this runs.
	mountDisk(t, "/mnt", 16)
	w.home, w.project, w.env = "/mnt/dev", "/mnt/dev/shop", harness.Env("/mnt/dev")
	check(t, os.MkdirAll(w.project, 0o700))
	w.copyCaptures("claude", "codex", "opencode")
	w.claudeSays(recordedID, "busy")
	d := w.start(append(fixtureFlags, "--data", w.data, "--define-agent", "scripted="+scripted)...).indexed()

	d.awaitStatus(recordedID, "working")
	w.claudeSays(recordedID, "waiting")
	d.awaitStatus(recordedID, "blocked permission")
	check(t, errors.Join(os.RemoveAll(w.place(".claude")), os.RemoveAll(w.place(".local"))))
	d.awaitEntries(recordedID, 2)
	d.awaitMissing(recordedID)

	d.post("/api/workspaces", map[string]any{"path": w.project, "trusted": true})
	hosted := stay{d: d, installed: installed{world: w}}
	hosted.id = d.post("/session", map[string]any{"agent": "scripted", "cwd": w.project}).Get("sessionId").Str
	hosted.prompt("Run the tests [think] [tool] [permission]")
	open := awaitAsk(d, hosted.id, "npm test").Ask
	d.post("/api/agents/"+hosted.id+"/answer", map[string]any{"ask_id": open.ID, "decision": "allow"})
	d.awaitStatus(hosted.id, "done completed")
	hosted.close()
	d.awaitAbsence(hosted.id)

	group := d.post("/api/groups", map[string]any{"directory": "/home/dev/src/shop", "name": "Invoices", "color": "green"}).Get("id").Str
	d.patch("/api/agents/"+recordedID, `{"title": "The invoice model", "pinned": true, "group": "`+group+`"}`)
	codex := d.api().Sessions("client=codex").Sessions
	d.patch("/api/agents/"+codex[0].ID, `{"archived": true}`)
	check(t, d.DeleteSession(t.Context(), codex[1].ID))
	was := recording{Bearer: d.pair("phone")}
	d.stop(syscall.SIGTERM)

	d = w.start(append(fixtureFlags, "--data", w.data)...).indexed()
	was.Answers = d.readAll(append(d.historyRoutes(), "/api/timeline?limit=500", "/api/groups", "/api/devices", "/api/workspaces"))
	fixture := filepath.Join(root, "testdata", "formats", todaysFormat(t))
	check(t, os.RemoveAll(fixture))
	w.cli("backup", fixture)
	database := filepath.Join(fixture, "whowaits.db")
	writeGzip(t, database+".gz", readFile(t, database))
	writeGzip(t, filepath.Join(fixture, "answers.json.gz"), []byte(dump(was)))
	check(t, os.Remove(database))
}

// copyCaptures gives the world the recorded transcripts of some agents, or else of all.
func (w *world) copyCaptures(agents ...string) {
	w.t.Helper()
	folders, err := filepath.Glob(filepath.Join(root, "testdata", "captures", "*", ".*"))
	check(w.t, err)
	for _, folder := range folders {
		if len(agents) == 0 || slices.Contains(agents, filepath.Base(filepath.Dir(folder))) {
			check(w.t, os.CopyFS(filepath.Join(w.home, filepath.Base(folder)), os.DirFS(folder)))
		}
	}
	// These keep theirs in their packages.
	for name, place := range map[string]string{"copilot": ".", "cline": ".cline/data/sessions"} {
		if len(agents) == 0 || slices.Contains(agents, name) {
			for _, set := range []string{"captured", "recorded"} {
				check(w.t, os.CopyFS(filepath.Join(w.home, place), os.DirFS(filepath.Join(root, "internal", "agent", name, "testdata", set))))
			}
		}
	}
}

// historyRoutes returns the routes that between them tell all of a daemon's sessions.
func (d daemon) historyRoutes() []string {
	d.t.Helper()
	lists := []string{"/api/agents?limit=100", "/api/agents?archived=true"}
	routes := []string{"/api/search?q=invoice&limit=50", "/api/stats?from=2026-12-01&to=" + time.Now().AddDate(0, 0, 2).Format(time.DateOnly)}
	for i := 0; i < len(lists); i++ {
		for _, s := range get[wire.SessionPage](d, lists[i]).Sessions {
			lists = append(lists, "/api/agents?parent="+s.ID)
			for _, part := range []string{"", "/messages?limit=200", "/calls", "/answers"} {
				routes = append(routes, "/api/agents/"+s.ID+part)
			}
		}
	}
	return append(routes, lists...)
}

func (d daemon) readAll(routes []string) map[string]any {
	d.t.Helper()
	answers := map[string]any{}
	for _, route := range routes {
		answers[route] = get[any](d, route)
	}
	return answers
}

// checkAnswers asks again, and allows only for fields that are new, or that tell of the present.
func (d daemon) checkAnswers(was map[string]any) {
	d.t.Helper()
	for route, is := range d.readAll(slices.Collect(maps.Keys(was))) {
		want := within(was[route], was[route])
		equal(d.t, route, want, within(is, want))
	}
}

// within returns the part of some JSON that a model has too.
func within(value, model any) any {
	switch v := value.(type) {
	case map[string]any:
		fields, _ := model.(map[string]any)
		part := map[string]any{}
		for name := range fields {
			if !slices.Contains([]string{"now", "edits", "catalog_version", "edition", "install"}, name) {
				part[name] = within(v[name], fields[name])
			}
		}
		return part
	case []any:
		items, _ := model.([]any)
		part := slices.Clone(v)
		for i := range min(len(v), len(items)) {
			part[i] = within(v[i], items[i])
		}
		return part
	}
	return value
}

func writeGzip(t *testing.T, path string, data []byte) {
	t.Helper()
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	_, err := out.Write(data)
	check(t, errors.Join(err, out.Close(), os.WriteFile(path, packed.Bytes(), 0o600)))
}

func readGzip(t *testing.T, path string) []byte {
	t.Helper()
	in, err := gzip.NewReader(bytes.NewReader(readFile(t, path)))
	check(t, err)
	data, err := io.ReadAll(in)
	check(t, err)
	return data
}
