//go:build e2e && linux

package e2e

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"whowaits/e2e/harness"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

var buildRelease = sync.OnceValues(func() (string, error) { return harness.BuildRelease(context.Background(), root, built) })

var buildScripted = sync.OnceValues(func() (string, error) {
	bin := filepath.Join(built, "scripted")
	return bin, exec.CommandContext(context.Background(), "go", "build", "-o", bin, "whowaits/internal/control/host/hosttest/cmd/scripted").Run()
})

var generateHistory = sync.OnceValues(func() (string, error) {
	home := filepath.Join(built, "generated")
	return home, harness.Generate(context.Background(), root, home, 20)
})

// release returns the program that users upgrade from.
func release(t *testing.T) string {
	t.Helper()
	bin, err := buildRelease()
	if errors.Is(err, harness.ErrNoRelease) {
		missing(t, "commit "+harness.Release, "install git, and run git fetch --unshallow")
	}
	check(t, err)
	return bin
}

// A legacy is what the release has stored on one machine, or on two that share a database.
type legacy struct {
	site
	bearer  string // of a paired device
	deleted string // the id of a session whose transcript remains
	hosted  string
	// lost are the transcripts that were deleted, by their paths.
	lost map[string][]byte
	// want is what the release says once it has also read what was written after it stopped.
	want answers
}

// Sessions in the captures.
const (
	codexEmptyFork  = "01a2ae00-c34d-72f2-8f82-00b07d066600" // only its transcript can give it an original
	openCodeDeleted = "ses_d51f9007cffebCfzrelGzmXaDd"
	openCodeUndone  = "ses_d51f87263ffe6h9hOpSFirRjiZ"
	openCodeForked  = "ses_d51f64ef6ffesoS7TyjqXIUXt7"
)

// newLegacy has the release live through a history. With shared, that is in PostgreSQL.
func newLegacy(t *testing.T, shared bool) *legacy {
	t.Helper()
	need(t, "python3", "install Python 3")
	w := newWorld(t)
	l := &legacy{site: site{t: t, machines: []*world{w}}, lost: map[string][]byte{}}
	old := release(t)
	generated, err := generateHistory()
	check(t, err)
	check(t, os.CopyFS(w.home, os.DirFS(generated)))
	w.copyCaptures("claude", "codex", "gemini", "qwen", "opencode") // those that the release reads
	w.transcript("spooled")
	agents := w.beginSessions()
	w.callThroughWrapper(old)
	if shared {
		l.postgres, l.url = pgtest.ForTest(t)
		other := newWorld(t)
		other.copyCaptures("qwen") // both machines have these
		other.transcript("afar")
		other.transcript("afar-lost")
		l.machines = append(l.machines, other)
	}

	daemons := l.serve(old)
	d := daemons[0]
	l.useDashboard(d)
	l.hosted = w.hostWithBranch(d)
	l.loseTranscripts(0)
	agents.opencode.Exec(`DELETE FROM session WHERE id = ?`, openCodeDeleted)
	d.awaitMissing(openCodeDeleted)
	if shared {
		l.lose(l.machines[1].place(".claude/projects/-src-shop/afar-lost.jsonl"))
		d.awaitMissing("afar-lost")
		stopAll(daemons[1:])
		l.workThroughOutage(d)
	}
	stopAll(daemons[:1])

	l.loseTranscripts(1)
	rewrite := agents.goOn()
	observation := l.site
	l.site = *observation.copy(t)
	daemons = observation.serve(old)
	l.awaitSpool(daemons[0])
	l.want = daemons[0].sayAll()
	correctCodexReport(l.want)
	addNewerAgents(l.want)
	stopAll(daemons)
	rewrite()
	return l
}

// sessions are those whose agents go on while no daemon runs.
type sessions struct {
	files                       agenttest.Home
	appended, recreated, cutOff *agenttest.Claude
	codex                       *agenttest.Codex
	gemini                      *agenttest.Gemini
	opencode                    *agenttest.OpenCode
}

func (w *world) beginSessions() *sessions {
	s := &sessions{
		files: w.files(), appended: w.transcript("appended"), recreated: w.transcript("recreated"), cutOff: w.transcript("cut-off"),
		codex:  &agenttest.Codex{ID: "01a2adfb-0000-7000-8000-000000000001", Clock: agenttest.LongAgo()},
		gemini: &agenttest.Gemini{ID: "recreated-gemini", Clock: agenttest.LongAgo()}, opencode: w.files().OpenCode(),
	}
	for _, c := range []*agenttest.Claude{s.appended, s.recreated, s.cutOff} {
		s.files.Append(c.File(), c.User("List the invoices"), c.Bash("ls", "ls"), c.Result("ls", strings.Repeat("invoice.pdf\n", 500), false), c.Reply("Many"))
	}
	s.files.Write(s.codex.File(), s.codex.Meta(nil), s.codex.Turn("Before"))
	s.files.Write(s.gemini.File(), s.gemini.Header(), s.gemini.Turn("Before"))
	return s
}

// goOn adds a turn to each. It returns what then takes the earlier turns out of the agents' files.
func (s *sessions) goOn() (rewrite func()) {
	later, laterGemini := s.recreated.Turn("After"), s.gemini.Turn("After")
	s.files.Append(s.recreated.File(), later)
	s.files.Append(s.gemini.File(), laterGemini)
	s.files.Append(s.appended.File(), s.appended.Turn("After"))
	s.files.Append(s.codex.File(), s.codex.Turn("After"))
	s.opencode.Exec(`DELETE FROM session WHERE id = ?`, openCodeForked)
	s.opencode.Exec(`INSERT INTO message SELECT 'msg_z', ?1, MAX(time_updated) + 1000, MAX(time_updated) + 1000, '{"role":"user"}'
		FROM message WHERE session_id = ?1`, openCodeUndone)
	s.opencode.Exec(`INSERT INTO part SELECT 'prt_z', id, session_id, time_created, time_updated, '{"type":"text","text":"After"}'
		FROM message WHERE id = 'msg_z'`)
	s.opencode.Exec(`UPDATE session SET time_updated = (SELECT time_updated FROM message WHERE id = 'msg_z') WHERE id = ?`, openCodeUndone)
	return func() {
		t := s.files.T
		s.files.Write(s.recreated.File(), later)
		whole, err := os.ReadFile(s.files.Path(s.gemini.File()))
		agenttest.Must(t, err)
		header, _, _ := strings.Cut(string(whole), "\n")
		s.files.Write(s.gemini.File(), header, "\n", laterGemini)
		agenttest.Must(t, os.Truncate(s.files.Path(s.cutOff.File()), 1000))
		s.opencode.Exec(`DELETE FROM message WHERE id IN (
			SELECT id FROM message WHERE session_id = ? ORDER BY time_created DESC LIMIT 3 OFFSET 1)`, openCodeUndone)
	}
}

func (w *world) callThroughWrapper(program string) {
	const server = `read l; echo '{"jsonrpc":"2.0","id":0,"result":{"serverInfo":{"name":"shop"}}}'
		read l; echo '{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"One invoice"}]}}'`
	wrapper := w.command(w.t.Context(), program, "mcp", "--data", w.data, "--", "sh", "-c", server)
	wrapper.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"clientInfo":{"name":"editor"}}}
		{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","arguments":{"what":"invoice"}}}` + "\n")
	check(w.t, wrapper.Run())
}

// useDashboard makes what no transcript holds: a timeline, labels, a deletion and a device.
func (l *legacy) useDashboard(d daemon) {
	l.machines[0].waitAndEnd(d, recordedID)
	d.awaitEnd(recordedID)
	group := d.post("/api/groups", map[string]any{"directory": "/home/dev/src/shop", "name": "Invoices", "color": "green"}).Get("id").Str
	d.patch("/api/agents/"+recordedID, `{"title": "The first of all", "pinned": true, "group": "`+group+`"}`)
	codex := d.api().Sessions("client=codex").Sessions
	d.patch("/api/agents/"+codex[0].ID, `{"archived": true}`)
	l.deleted = codex[1].ID
	check(l.t, d.DeleteSession(l.t.Context(), l.deleted))
	l.bearer = d.pair("phone")
}

// waitAndEnd has a session wait for permission and end.
func (w *world) waitAndEnd(d daemon, id string) {
	w.claudeSays(id, "busy")
	d.awaitStatus(id, "working")
	w.claudeSays(id, "waiting")
	d.awaitStatus(id, "blocked permission")
	check(w.t, os.Remove(w.place(".claude/sessions/"+id+".json")))
	d.awaitAbsence(id)
}

func (d daemon) awaitEnd(id string) {
	d.t.Helper()
	d.awaitTimeline(id, "blocked permission", "gone")
}

func (s stay) say(text string) {
	s.t.Helper()
	s.prompt(text)
	s.d.await("the reply to "+text, func(l wire.Live) bool {
		return l.ID == s.id && l.Status == "done" && strings.HasSuffix(l.LastWords, "You said: "+text)
	})
}

// hostWithBranch returns the id of a hosted conversation that is still open.
func (w *world) hostWithBranch(d daemon) string {
	d.post("/api/workspaces", map[string]any{"path": w.project, "trusted": true})
	first := stay{d: d, installed: installed{world: w}}
	first.id = d.post("/session", map[string]any{"agent": "scripted", "cwd": w.project}).Get("sessionId").Str
	first.say("Check the invoice [think] [tool]")
	branch := first
	branch.id = d.post("/session/"+first.id+"/branch", map[string]any{"name": "Fork"}).Get("sessionId").Str
	branch.say("Try another way")
	branch.close()
	first.say("Carry on")
	d.markSeen(first.id)
	return first.id
}

// workThroughOutage leaves writes in the spool.
func (l *legacy) workThroughOutage(d daemon) {
	w := l.machines[0]
	l.postgres.Kill()
	hosted := stay{d: d, installed: installed{world: w}, id: l.hosted}
	hosted.say("While the database is away")
	hosted.close()
	w.waitAndEnd(d, "spooled")
	d.stop(syscall.SIGTERM)
	check(l.t, l.postgres.Start(l.t.Context()))
}

// awaitSpool waits for the last of those writes.
func (l *legacy) awaitSpool(d daemon) {
	if l.url != "" {
		d.awaitEnd("spooled")
	}
}

// loseTranscripts deletes one of the four quarters of the recorded and generated transcripts.
func (l *legacy) loseTranscripts(quarter byte) {
	home := l.machines[0].home
	for _, name := range filesIn(l.t, home) {
		spared := slices.ContainsFunc([]string{"/-src-shop/", "2026-03-01T", "session_index", codexEmptyFork, l.deleted},
			func(part string) bool { return strings.Contains(name, part) })
		if strings.HasSuffix(name, ".jsonl") && !spared && sha256.Sum256([]byte(name))[0]%4 == quarter {
			l.lose(filepath.Join(home, name))
		}
	}
}

func (l *legacy) lose(path string) {
	l.lost[path] = readFile(l.t, path)
	check(l.t, os.Remove(path))
}
