//go:build unix

package daemon

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/config"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/install/doctor"
	"whowaits/internal/server/wire"
)

// tryStart starts or restarts the daemon, and does not wait for its index.
func (r *rig) tryStart() (err error) {
	r.T.Helper()
	r.stop()
	settings := config.New()
	_, err = settings.Resolve(func(name string) string { return r.vars[name] })
	must(r.T, err)
	r.Daemon, err = Start(context.Background(), Options{Settings: settings, Env: r.Env()})
	return err
}

func (r *rig) awaitHistory(status int) (a answer) {
	r.T.Helper()
	r.eventually(fmt.Sprint("the history answers ", status), func() bool { a = r.do("GET", "/api/agents", ""); return a.Status == status })
	return a
}

// statuses returns what a route's entries entered, oldest first.
func (r *rig) statuses(path string) string {
	var all []string
	for _, to := range slices.Backward(gjson.Get(r.do("GET", path, "").Body, "entries.#.to").Array()) {
		all = append(all, to.Str)
	}
	return strings.Join(all, " ")
}

func (r *rig) awaitRecord(statuses string) {
	r.T.Helper()
	r.eventually("the record has "+statuses, func() bool { return len(r.statuses("/api/timeline")) >= len(statuses) })
	equal(r.T, "the record", r.statuses("/api/timeline"), statuses)
}

func (r *rig) awaitPrompts(id string, prompts int) {
	r.T.Helper()
	stored := func() int { return int(gjson.Get(r.do("GET", "/api/agents/"+id, "").Body, "prompts").Int()) }
	r.eventually("the prompts are stored", func() bool { return stored() >= prompts && r.live().Index.Complete })
	equal(r.T, "prompts", stored(), prompts)
}

// takeTurn has a session work, and returns its row once it is done.
func (r *rig) takeTurn(c *agenttest.Claude, prompt string) wire.Live {
	r.T.Helper()
	r.Append(c.File(), c.User(prompt))
	r.claudeSays(c.ID, "busy", time.Now())
	r.await(c.ID, "working")
	r.Append(c.File(), c.Reply("Done: "+prompt))
	r.eventually("the reply is read", func() bool { return r.Hub.Held(c.ID).Turn.LastWords == "Done: "+prompt })
	r.claudeSays(c.ID, "idle", time.Now())
	return r.await(c.ID, "done")
}

func (r *rig) databaseChecks() (states []doctor.State) {
	sources := get[doctor.Report](r, "/api/sources").Sources
	for _, check := range sources[len(sources)-1].Checks {
		states = append(states, check.State)
	}
	return states
}

func execSQL(t *testing.T, url, statements string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	_, err = conn.Exec(t.Context(), statements)
	must(t, err)
	return conn
}

// onOneServer runs tests in turn, each with a database of its own, since a server is slow to make.
func onOneServer(t *testing.T, tests ...outageTest) {
	postgres, _ := pgtest.ForTest(t)
	for _, test := range tests {
		url, err := postgres.NewDatabase(t.Context())
		must(t, err)
		if !t.Run(test.name, func(t *testing.T) { test.run(t, postgres, url) }) {
			return // it may have left the server down
		}
	}
}

type outageTest struct {
	name string
	run  func(t *testing.T, postgres *pgtest.Server, url string)
}

func TestADatabaseThatIsDown(t *testing.T) {
	t.Parallel()
	onOneServer(t, outageTest{"alone", aMachineGoesOnAloneAndCatchesUp}, outageTest{"hosted", aHostedSessionOutlastsAnOutage},
		outageTest{"refused", aDatabaseThatTurnsUsDownStopsTheStart})
}

func TestADatabaseThatIsSlow(t *testing.T) {
	t.Parallel()
	onOneServer(t, outageTest{"network", aBadNetworkLosesAndDoublesNothing}, outageTest{"lock", aStalledWriterHoldsUpNeitherReadsNorStatus})
}

func aMachineGoesOnAloneAndCatchesUp(t *testing.T, postgres *pgtest.Server, url string) {
	r := newRig(t)
	r.vars["WHOWAITS_DB"] = url
	c, old := &agenttest.Claude{ID: "s2"}, &agenttest.Claude{ID: "old", Clock: agenttest.LongAgo()}
	r.Write(old.File(), old.Turn("Long ago"))

	postgres.Kill()
	must(t, r.tryStart())
	refusal := r.awaitHistory(http.StatusServiceUnavailable)
	if refusal.refusal() != "503 database_unavailable" || !strings.Contains(refusal.Body, "refused") || strings.Contains(refusal.Body, pgtest.Password) {
		t.Errorf("the refusal is %s", refusal.Body)
	}
	for _, path := range []string{"/api/agents/old", "/api/agents/old/messages", "/api/search?q=long", "/api/stats", "/api/timeline", "/api/digest?since=1"} {
		equal(t, path, r.do("GET", path, "").refusal(), "503 database_unavailable")
	}
	equal(t, "the title", r.takeTurn(c, "First").Title, "First")
	must(t, postgres.Start(t.Context()))
	r.awaitRecord("working done")
	r.awaitPrompts("old", 1)
	equal(t, "the doctor", r.databaseChecks(), []doctor.State{doctor.OK, doctor.OK})

	postgres.Kill()
	r.awaitHistory(http.StatusServiceUnavailable)
	before := r.takeTurn(c, "Second")
	must(t, r.tryStart())
	after := r.await(c.ID, "done")
	equal(t, "the row after a restart", []any{after.Title, after.LastWords, after.Since}, []any{"First", "Done: Second", before.Since})
	equal(t, "the timeline", r.statuses("/timeline"), "working done working done")
	ask, decision := r.waitingHook()
	equal(t, "an answer", []any{r.answerHook(ask, "allow"), decision()}, []any{http.StatusOK, "allow"})
	equal(t, "the doctor", r.databaseChecks(), []doctor.State{doctor.Broken, doctor.Attention})

	must(t, os.Remove(r.Path(c.File()))) // its original has the turn that the database lacks
	must(t, postgres.Start(t.Context()))
	r.awaitPrompts(c.ID, 2)
	r.eventually("the answer is on record", func() bool { return len(r.api().Acts("s1").Answers) == 1 })
	equal(t, "the record", r.statuses("/api/timeline?session_id=s2"), "working done working done")
	equal(t, "the status", r.row(c.ID).Status, "done")
}

func aBadNetworkLosesAndDoublesNothing(t *testing.T, _ *pgtest.Server, url string) {
	proxy := pgtest.NewProxy(t, url)
	r := newRig(t)
	r.vars["WHOWAITS_DB"] = proxy.URL
	r.start()
	c := &agenttest.Claude{ID: "s1"}

	proxy.Forgetful.Store(true)
	r.takeTurn(c, "Unacknowledged")
	r.eventually("writes have been repeated", func() bool { return proxy.Forgotten.Load() > 8 })
	proxy.Forgetful.Store(false)
	r.awaitRecord("working done")
	r.awaitPrompts(c.ID, 1)

	proxy.Silent.Store(true)
	r.takeTurn(c, "Unheard")
	r.awaitHistory(http.StatusServiceUnavailable)
	proxy.Silent.Store(false)
	r.awaitRecord("working done working done")
	r.awaitPrompts(c.ID, 2)
}

func aStalledWriterHoldsUpNeitherReadsNorStatus(t *testing.T, _ *pgtest.Server, url string) {
	r := newRig(t)
	r.vars["WHOWAITS_DB"] = url + "&lock_timeout=500ms"
	r.start()
	holder := execSQL(t, url, `BEGIN; SELECT pg_advisory_xact_lock(8604249646617425011)`)
	r.takeTurn(&agenttest.Claude{ID: "s1"}, "Meanwhile")
	equal(t, "a read", r.do("GET", "/api/agents", "").Status, http.StatusOK)
	must(t, holder.Close(t.Context()))
	r.awaitRecord("working done")
	r.awaitPrompts("s1", 1)
}

func aHostedSessionOutlastsAnOutage(t *testing.T, postgres *pgtest.Server, url string) {
	r := newHostRig(t, "DB="+url)
	s := r.thread()
	r.await(s.id, "idle")
	postgres.Kill()
	s.say("Test it [permission]")
	s.post(200, "/permission/"+r.await(s.id, "blocked").Ask.ID, `{"outcome":{"outcome":"selected","optionId":"reject"}}`)
	r.await(s.id, "done")
	must(t, postgres.Start(t.Context()))
	r.awaitPrompts(s.id, 1)
	r.eventually("the vote is on record", func() bool {
		return slices.ContainsFunc(r.rig.api().Acts(s.id).Answers, func(a wire.Act) bool { return a.Decision == "deny" })
	})
}

func aDatabaseThatTurnsUsDownStopsTheStart(t *testing.T, postgres *pgtest.Server, url string) {
	r := newRig(t)
	r.vars["WHOWAITS_DB"] = url
	r.start().stop()
	execSQL(t, url, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)`)
	refused := func(url, why string) {
		t.Helper()
		r.vars["WHOWAITS_DB"] = url
		if err := r.tryStart(); err == nil || !strings.Contains(err.Error(), why) || strings.Contains(err.Error(), pgtest.Password) {
			t.Errorf("want %q and no password, got %v", why, err)
		}
	}
	refused(url, "upgrade whowaits")
	refused(strings.Replace(url, "/test", "/missing", 1), "does not exist")
	refused(url+"&connect_timeout=never", "cannot be read")

	var rules string
	must(t, execSQL(t, url, `ALTER ROLE whowaits PASSWORD 'another'`).QueryRow(t.Context(), `SHOW hba_file`).Scan(&rules))
	must(t, os.WriteFile(rules, []byte("host postgres all 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"), 0o600))
	postgres.Kill()
	must(t, postgres.Start(t.Context()))
	refused(url, "password authentication failed")
}
