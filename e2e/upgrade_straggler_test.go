//go:build e2e && linux

package e2e

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/notify/push/pushtest"
	"whowaits/internal/server/wire"
)

// storedRows returns a digest of each table of the history.
func (s *site) storedRows() map[string]string {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.url)
	check(s.t, err)
	rows, _ := conn.Query(s.t.Context(), `
		SELECT tablename, md5(query_to_xml(format('SELECT t::text FROM %I t ORDER BY 1', tablename), false, false, '')::text)
		FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^(board_|errands|pairing_codes)'`)
	all := map[string]string{}
	var table, digest string
	_, err = pgx.ForEachRow(rows, []any{&table, &digest}, func() error { all[table] = digest; return nil })
	check(s.t, errors.Join(err, conn.Close(s.t.Context())))
	return all
}

// One machine is upgraded, and the release runs on on another.
func TestTheReleaseRunsOnAfterAMigration(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := &site{t: t, machines: []*world{w, newWorld(t)}}
	s.postgres, s.url = pgtest.ForTest(t)
	grown := w.transcript("grown")
	w.transcript("kept")
	lost := w.transcript("lost")
	old := w.startProgram(release(t), append(s.flags(0), "--notify-grace", "0s", "--notify-burst", "0s")...).settled()
	bearer := old.pair("phone")
	device := "/api/devices/" + get[*document](old, "/api/devices").Get(`devices.#(name=="phone").id`).Str
	group := "/api/groups/" + old.post("/api/groups", map[string]any{"directory": "/src/shop", "name": "Invoices", "color": "green"}).Get("id").Str
	var pushes atomic.Int64
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { pushes.Add(1) }))
	defer service.Close()
	phone := pushtest.New(t, "")
	subscription := dump(map[string]any{"endpoint": service.URL, "keys": map[string]any{"p256dh": phone.P256dh, "auth": phone.Auth}})
	check(t, old.Send(t.Context(), http.MethodPut, "/api/notifications/push", []byte(subscription), nil))
	old.post("/api/workspaces", map[string]any{"path": w.project, "trusted": true})
	hosted := stay{d: old, installed: installed{world: w}}
	hosted.id = old.post("/session", map[string]any{"agent": "scripted", "cwd": w.project}).Get("sessionId").Str
	hosted.say("Before")

	s.machines[1].startProgram(binary, s.flags(1)...).settled().stop(syscall.SIGTERM)
	before := s.storedRows()

	// What the user asks for is refused, with the reason.
	for _, r := range [][3]string{
		{"PATCH", "/api/agents/kept", `{"title": "Mine", "pinned": true}`},
		{"DELETE", "/api/agents/kept"},
		{"POST", "/api/groups", `{"directory": "/src/shop", "name": "More", "color": "red"}`},
		{"PATCH", group, `{"name": "Bills"}`},
		{"DELETE", group},
		{"DELETE", device},
		{"PUT", "/api/notifications/mutes", `{"directory": "/src/shop", "muted": true}`},
		{"PUT", "/api/notifications/push", subscription},
		{"DELETE", "/api/notifications/push"},
	} {
		err := old.Send(t.Context(), r[0], r[1], []byte(r[2]), nil)
		if statusOf(err) != http.StatusServiceUnavailable || !strings.Contains(err.Error(), "upgrade whowaits") {
			t.Errorf("%s %s gave %v", r[0], r[1], err)
		}
	}
	code := old.post("/api/pairings", map[string]any{"role": "operator"}).Get("code").Str
	equal(t, "the status of pairing", http.StatusServiceUnavailable, statusOf(old.Post(t.Context(), "/pair", `{"code": "`+code+`"}`, nil)))

	// What agents do goes on, and waits.
	w.files().Append(grown.File(), grown.Turn("After"))
	w.transcript("new")
	check(t, os.Remove(w.place(lost.File())))
	w.callThroughWrapper(release(t))
	hosted.say("After")
	old.markSeen(hosted.id)
	equal(t, "whether the device is let in", true, old.admits(bearer))
	w.waitAndEnd(old, "waited")
	pushed := pushes.Load()
	hosted.prompt("Test it [permission]")
	old.awaitStatus(hosted.id, "blocked permission")
	eventually(t, func() string { return difference("whether it has notified", true, pushes.Load() > pushed) })
	equal(t, "what the release has changed", before, s.storedRows())

	// The newer one shows its wait, and answers it.
	newer := s.machines[1].startProgram(binary, s.flags(1)...)
	ask := newer.await("the release's ask", func(l wire.Live) bool { return l.Ask != nil && l.Ask.Answerable }).Ask
	_, err := newer.Answer(t.Context(), hosted.id, wire.AnswerRequest{AskID: ask.ID, Decision: "deny"})
	check(t, err)
	old.awaitStatus(hosted.id, "done completed")
	old.stop(syscall.SIGTERM)

	w.startProgram(binary, s.flags(0)...).settled()
	newer.awaitEnd("waited")
	newer.awaitMissing("lost")
	eventually(t, func() string {
		return difference("the prompts", [][]string{{"go", "After"}, {"go"}, {"go"}, {"go"}, {"Before", "After", "Test it [permission]"}},
			[][]string{newer.prompts("grown"), newer.prompts("new"), newer.prompts("kept"), newer.prompts("lost"), newer.prompts(hosted.id)}) +
			difference("answers on record", 1, len(newer.api().Acts(hosted.id).Answers)) +
			difference("MCP sessions", 1, len(newer.api().Sessions("client=editor").Sessions))
	})
}
