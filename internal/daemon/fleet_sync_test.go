//go:build unix

package daemon

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
	"whowaits/internal/source/herdr/herdrtest"
)

func TestMachinesShareTheirLiveRows(t *testing.T) {
	t.Parallel()
	postgres, _ := pgtest.ForTest(t)
	for name, test := range map[string]func(t *testing.T, database string){
		"a session": testASessionFromAfar, "versions": testVersionsFromAfar, "panes": testPanesFromAfar, "excluded": testExcludedFromAfar,
		"stale rows": testStaleRowsFromAfar,
	} {
		t.Run(name, func(t *testing.T) {
			database, err := postgres.NewDatabase(t.Context())
			must(t, err)
			test(t, database)
		})
	}
}

func testASessionFromAfar(t *testing.T, database string) {
	t.Parallel()
	laptop, server, c := newMember(t, "laptop", database).start(), newMember(t, "server", database).start(), &agenttest.Claude{ID: "s"}
	server.Write(c.File(), c.User("migrate"), c.Bash("call", "npm run migrate"))
	server.claudeSays("s", "waiting", time.Now().Add(-time.Hour))
	laptop.eventually("the ask shows, and its transcript is stored", func() bool { row := laptop.row("s"); return row.Ask != nil && row.Stored > 0 })
	equal(t, "the row", laptop.row("s"), server.row("s"))
	equal(t, "running", laptop.history(""), `[["s"],[],[],0]`)
	equal(t, "the digest", laptop.do("GET", "/api/digest", "").field("waiting.#.machine"), `["server"]`)

	laptop.edit("s", `{"title":"Mine"}`)
	server.Append(c.File(), c.Result("call", "no", true), c.Reply("It failed."))
	server.claudeSays("s", "idle", time.Now())
	laptop.eventually("the row follows", func() bool {
		row := laptop.row("s")
		return row.Title == "Mine" && *row.Errors == 1 && row.Status == "done"
	})
	laptop.eventually("its entries are in memory", func() bool {
		return laptop.do("GET", "/timeline", "").field("entries.#.[machine,to]") == `[["server","done"],["server","blocked"]]`
	})

	server.claudeSays("s", "idle", time.Now(), "pid", 1<<30)
	laptop.eventually("it has exited", func() bool { return !laptop.row("s").Connected })
	equal(t, "deleted", laptop.do("DELETE", "/api/agents/s", "").Status, 204)
	for _, r := range []*rig{server, laptop} {
		r.await("s", "gone")
		r.eventually("its entries have gone", func() bool { return r.do("GET", "/timeline", "").field("entries") == "[]" })
	}
}

func testVersionsFromAfar(t *testing.T, database string) {
	laptop := newListRig(t)
	laptop.vars["WHOWAITS_DB"] = database
	laptop.start()
	server := &listRig{rig: newMember(t, "server", database).start(), dir: laptop.dir}
	laptop.awaitMachine("server", true)
	// A client that reloads only when a version moves ends up with what was stored.
	follows := func(change func(), want string) {
		t.Helper()
		var version wire.Version
		var revision, history, listed string
		reload := func() bool {
			if now := laptop.live().CatalogVersion; now != version {
				version, history = now, laptop.do("GET", "/api/agents", "").field("sessions.#.title")
			}
			if now := laptop.revision(); now != revision {
				revision, listed = now, laptop.ok("GET", "/sessions", "").field("sessions.#.displayName")
			}
			return history == want && listed == want
		}
		equal(t, "so already", reload(), false)
		change()
		laptop.eventually("the lists are "+want, reload)
	}
	follows(func() { server.past("a", 0) }, `["About a"]`)
	edits := laptop.do("GET", "/api/agents", "").field("edits")
	follows(func() { server.edit("a", `{"title":"Mine"}`) }, `["Mine"]`)
	laptop.eventually("the edit counts", func() bool { return laptop.do("GET", "/api/agents", "").field("edits") != edits })
	follows(func() { server.do("DELETE", "/api/agents/a", "") }, `[]`)
}

func testPanesFromAfar(t *testing.T, database string) {
	laptop, server := newHerdrRig(t), herdrRig{newRig(t)}
	server.Dir = herdrtest.Home(t)
	for _, r := range []herdrRig{laptop, server} { // they even have one name
		r.vars["HOME"], r.vars["WHOWAITS_DB"] = r.Dir, database
		h := r.herdr("default", "w1:p1")
		r.start()
		r.awaitPane("w1:p1", "idle")
		h.Set("w1:p1", "working")
	}
	afar := server.Hub.Machine.Mark("w1:p1")
	here, there := laptop.awaitPane("w1:p1", "working"), laptop.awaitPane(afar, "working")
	equal(t, "one id", here.ID == there.ID, false)
	for pane, id := range map[string]string{"w1:p1": here.ID, afar: there.ID} {
		laptop.eventually(pane+" has its entry", func() bool {
			return laptop.do("GET", "/timeline?pane="+url.QueryEscape(pane), "").field("entries.#.session_id") == fmt.Sprintf("[%q]", id)
		})
		equal(t, "the stored entry's pane", laptop.do("GET", "/api/timeline?session_id="+id, "").field("entries.0.pane"), pane)
	}
}

func testExcludedFromAfar(t *testing.T, database string) {
	t.Parallel()
	laptop, server := newMember(t, "laptop", database).start(), newMember(t, "server", database)
	server.vars["WHOWAITS_EXCLUDE"] = "/src/client"
	server.claudeSays("private", "waiting", time.Now(), "cwd", "/src/client/zebra")
	server.start().await("private", "blocked")
	server.claudeSays("s", "busy", time.Now())
	laptop.await("s", "working")

	conn, err := pgx.Connect(t.Context(), database)
	must(t, err)
	defer func() { _ = conn.Close(t.Context()) }()
	var rows int
	must(t, conn.QueryRow(t.Context(), `SELECT COUNT(*) FROM board_rows`).Scan(&rows))
	equal(t, "rows in the database, and on the laptop", []int{rows, len(laptop.live().Sessions)}, []int{1, 1})

	server.stop()
	laptop.awaitMachine("server", false)
	equal(t, "once it has stopped", laptop.do("GET", "/api/live", "").field("sessions.#.[id,status,since]"), `[["s","unknown"]]`)
}

func testStaleRowsFromAfar(t *testing.T, database string) {
	t.Parallel()
	laptop, server := newMember(t, "laptop", database).start(), newMember(t, "server", database).start()
	server.claudeSays("quiet", "", time.Now())
	server.claudeSays("waiting", "waiting", time.Now())
	laptop.await("quiet", "unknown")
	laptop.await("waiting", "blocked")
	equal(t, "dismissed from afar", laptop.do("POST", "/api/agents/quiet/dismiss", "").Status, 204)
	server.await("quiet", "gone")
	laptop.await("quiet", "gone")

	server.stop()
	laptop.await("waiting", "unknown")
	equal(t, "dismissed while out of reach", laptop.do("POST", "/api/agents/waiting/dismiss", "").Status, 204)
	equal(t, "rows", len(laptop.live().Sessions), 0)
	server.start()
	laptop.await("waiting", "blocked")
	equal(t, "the one that has not spoken", laptop.row("quiet").Status, "gone")
	laptop.eventually("the server's gap is listed", func() bool {
		return laptop.do("GET", "/api/gaps", "").field("gaps.#.machine") == `["server"]`
	})
}
