//go:build unix

package daemon

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/server/wire"
)

func TestADatabaseThatIsPutBack(t *testing.T) {
	t.Parallel()
	onOneServer(t,
		outageTest{"a dump in one transaction", func(t *testing.T, postgres *pgtest.Server, url string) {
			theGapIsFilled(t, url, func() func() {
				restore := postgres.Dump(t, url)
				return func() { restore("--single-transaction") }
			})
		}},
		outageTest{"a failover", func(t *testing.T, postgres *pgtest.Server, url string) {
			theGapIsFilled(t, url, func() func() { return postgres.Replica(t) })
		}},
		outageTest{"hosted", aHostedConversationIsMadeWhole},
		outageTest{"excluded", anExclusionHolds},
		outageTest{"half restored", aRestoreIsWaitedFor})
}

func (r *rig) awaitAnswer(path, field, want string) {
	r.T.Helper()
	r.eventually(path+" has "+want, func() bool { return r.do("GET", path, "").field(field) == want })
}

// theGapIsFilled has a database put back under one daemon that runs, and one that is stopped.
func theGapIsFilled(t *testing.T, url string, copyDatabase func() (putBack func())) {
	running, stopped := newMember(t, "laptop", url), newMember(t, "stopped", url)
	sessions := map[string]*agenttest.Claude{}
	write := func(r *rig, id, prompt string) {
		if sessions[id] == nil {
			sessions[id] = &agenttest.Claude{ID: id, Clock: agenttest.LongAgo()}
		}
		r.Append(sessions[id].File(), sessions[id].Turn(prompt))
	}
	both := map[string]*rig{"r-": running, "s-": stopped}
	for of, r := range both {
		for _, id := range []string{"grown", "deleted", "left"} {
			write(r, of+id, "Before "+id)
		}
		write(r, of+"renamed", "Quince")
		r.start()
	}
	lost := running.pair("operator")
	code := `{"code":"` + decode[wire.Pairing](t, running.do("POST", "/api/pairings", `{"role":"read_only"}`)).Code + `"}`
	execSQL(t, url, `INSERT INTO prompts (session_id, id, queued_at, device_id, device_name, problem, resume_by, not_before, machine, text, blocks)
		SELECT 's-grown', 'p', 1, '', '', '', 9e12, 9e12, id, 'Deploy', '' FROM machines WHERE name = 'stopped'`)
	putBack := copyDatabase()

	execSQL(t, url, `DELETE FROM prompts`) // it was sent
	equal(t, "pairing", running.do("POST", "/pair", code).Status, http.StatusOK)
	running.revoke(lost)
	for of, r := range both {
		write(r, of+"grown", "Afterwards")
		write(r, of+"new", "Persimmon")
		write(r, of+"gone", "Medlar")
		r.awaitPrompts(of+"grown", 2)
		r.awaitPrompts(of+"new", 1)
		r.awaitPrompts(of+"gone", 1)
		for _, id := range []string{of + "gone", of + "grown", of + "left"} {
			must(t, os.Remove(r.Path(sessions[id].File())))
			r.awaitAnswer("/api/agents/"+id, "source_missing", "true")
		}
		r.edit(of+"renamed", `{"title":"Damson"}`)
		equal(t, "deleting", r.do("DELETE", "/api/agents/"+of+"deleted", "").Status, http.StatusNoContent)
	}
	running.awaitAnswer("/api/agents?q=damson", "total", "2")
	stopped.stop()

	putBack()
	running.awaitAnswer("/api/agents?q=damson", "total", "0") // no original holds a name
	running.awaitPrompts("r-gone", 1)
	stopped.start()
	for of, r := range both {
		r.awaitPrompts(of+"grown", 2)
		r.awaitPrompts(of+"new", 1)
		r.awaitPrompts(of+"gone", 1)
		for _, id := range []string{of + "gone", of + "grown", of + "left"} {
			r.awaitAnswer("/api/agents/"+id, "source_missing", "true")
		}
	}
	for _, r := range both {
		r.awaitAnswer("/api/agents", "total", "10")
		for _, word := range []string{"quince", "persimmon", "medlar"} {
			r.awaitAnswer("/api/agents?q="+word, "total", "2")
		}
		r.awaitAnswer("/api/search?q=afterwards&kind=prompt", "results.#", "2")
		equal(t, "what is found of the deleted", r.found("deleted"), "[]")
		equal(t, "the revoked device", r.do("GET", "/api/me", "", "Authorization", lost).Status, http.StatusUnauthorized)
		equal(t, "the code again", r.do("POST", "/pair", code).Status, http.StatusForbidden)
	}
	stopped.awaitQueue("s-grown", "Deploy!")
}

func aHostedConversationIsMadeWhole(t *testing.T, postgres *pgtest.Server, url string) {
	r := newHostRig(t, "DB="+url)
	early := r.thread()
	early.turn("One")
	r.awaitPrompts(early.id, 1)
	restore := postgres.Dump(t, url)
	late := r.thread()
	late.turn("One")
	for _, s := range []*talk{early, late} {
		s.turn("Two " + s.id)
		r.eventually("its original has the turn", func() bool { return r.originalsHold("You said: Two " + s.id) })
	}
	restore("--single-transaction")
	for _, s := range []*talk{early, late} {
		s.turn("Three")
	}
	for _, s := range []*talk{early, late} {
		r.awaitAnswer("/api/agents/"+s.id+"/messages", `messages.#(kind=="prompt")#.text`, `["One","Two `+s.id+`","Three"]`)
	}
}

func anExclusionHolds(t *testing.T, postgres *pgtest.Server, url string) {
	r := newMember(t, "laptop", url)
	c := &agenttest.Claude{ID: "s", Clock: agenttest.LongAgo()}
	r.Write(c.File(), c.Turn("One"))
	r.start().awaitAnswer("/api/agents", "total", "1")
	restore := postgres.Dump(t, url)
	r.vars["WHOWAITS_EXCLUDE"] = "/src/shop"
	r.start().awaitAnswer("/api/agents", "total", "0")
	restore("--single-transaction")
	r.awaitAnswer("/api/agents", "total", "0")
}

func aRestoreIsWaitedFor(t *testing.T, _ *pgtest.Server, url string) {
	r := newMember(t, "laptop", url)
	c := &agenttest.Claude{ID: "s", Clock: agenttest.LongAgo()}
	r.Write(c.File(), c.Turn("One"))
	r.start()
	execSQL(t, url, `DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE acts ()`)
	r.eventually("it says why it waits", func() bool { return strings.Contains(r.do("GET", "/api/agents", "").Body, "being restored") })
	must(t, r.tryStart())
	var tables int
	must(t, execSQL(t, url, `SELECT`).QueryRow(t.Context(), `SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'public'`).Scan(&tables))
	equal(t, "the tables", tables, 1)
	execSQL(t, url, `DROP TABLE acts`)
	r.awaitPrompts("s", 1)
}

func TestASessionOnTwoMachinesNotifiesOnce(t *testing.T) {
	t.Parallel()
	postgres, url := pgtest.ForTest(t)
	r, other := newPushRig(t, "WHOWAITS_DB", url), newMember(t, "server", url)
	other.vars["WHOWAITS_NOTIFY_GRACE"], other.vars["WHOWAITS_NOTIFY_BURST"] = "0s", "0s"
	other.start()
	say := func(id, status string, machines ...*rig) {
		at := time.Now()
		for _, m := range machines {
			m.claudeSays(id, status, at)
		}
	}
	pushed := func(id string) {
		t.Helper()
		push, _ := r.nextPush()
		equal(t, "the sessions of the push", push.Sessions, []string{id})
	}
	say("both", "waiting", r.rig, other)
	pushed("both")
	log := r.awaitLog(2)
	equal(t, "what became of the two", map[string]string{log[0].Result: log[0].Reason, log[1].Result: log[1].Reason},
		map[string]string{"sent": "", "skipped": "another machine has sent it"})

	other.stop()
	say("away", "waiting", r.rig, other)
	pushed("away")
	other.start() // it comes back to a wait that was told of
	r.awaitLog(4)

	postgres.Kill()
	say("alone", "waiting", other)
	pushed("alone")
	equal(t, "other pushes", r.phone.Unread(), 0)
}
