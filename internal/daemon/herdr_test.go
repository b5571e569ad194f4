package daemon

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
	"whowaits/internal/session"
	"whowaits/internal/source/herdr/herdrtest"
)

// herdrRig is a rig whose home has room for Herdr's sockets.
type herdrRig struct{ *rig }

func newHerdrRig(t *testing.T) herdrRig {
	t.Helper()
	t.Parallel()
	home := herdrtest.Home(t)
	r := newRig(t)
	r.Dir, r.vars["HOME"] = home, home
	return herdrRig{r}
}

// herdr starts a session with an idle agent in each of these panes of tab w1:t1.
func (r herdrRig) herdr(name string, panes ...string) *herdrtest.Server {
	h := herdrtest.Start(r.T, r.Dir, name, herdrtest.Options{Tick: 5 * time.Millisecond})
	for _, pane := range panes {
		h.Open("w1:t1", pane)
		h.Launch(pane, "claude", "idle")
	}
	return h
}

// inPane returns the connected row in a pane, or one that is gone.
func (r herdrRig) inPane(pane string) wire.Live {
	for _, row := range r.live().Sessions {
		if row.Connected && row.Terminal != nil && *row.Terminal == (wire.Terminal{Kind: "herdr", Target: pane}) {
			return row
		}
	}
	return wire.Live{Status: "gone"}
}

func (r herdrRig) awaitPane(pane, status string) (row wire.Live) {
	r.T.Helper()
	r.eventually(pane+" is "+status, func() bool { row = r.inPane(pane); return row.Status == status })
	return row
}

// paneEntry is an entry of /timeline.
type paneEntry struct {
	TS                                        int64
	Pane, Agent, Session, Workspace, From, To string
	PrevMS                                    *int64 `json:"prev_ms"`
	SessionID                                 string `json:"session_id"`
}

// entries returns a pane's entries, or all of them for "", newest first.
func (r herdrRig) entries(pane string) []paneEntry {
	r.T.Helper()
	return get[struct{ Entries []paneEntry }](r.rig, "/timeline?pane="+url.QueryEscape(pane)).Entries
}

// story gives a pane's entries oldest first, with "?" after a span of unknown length.
func (r herdrRig) story(pane string) (told []string) {
	r.T.Helper()
	for _, e := range r.entries(pane) {
		if e.PrevMS == nil && e.From != "" {
			e.From += "?"
		}
		told = append([]string{e.From + ">" + e.To}, told...)
	}
	return told
}

func TestTheTimelineNamesHerdrsPaneSessionAndWorkspace(t *testing.T) {
	r := newHerdrRig(t)
	usual, acme := r.herdr("default", "w1:p2"), r.herdr("acme", "w1:p2")
	r.start()
	r.awaitPane("w1:p2", "idle")
	r.awaitPane("acme/w1:p2", "idle")
	usual.Set("w1:p2", "working")
	acme.Set("w1:p2", "blocked")
	working, blocked := r.awaitPane("w1:p2", "working"), r.awaitPane("acme/w1:p2", "blocked")
	equal(t, "row", []string{blocked.Source, blocked.Reason, blocked.Client, blocked.Directory}, []string{"herdr", "dialog", "claude", "/src/app"})

	inDefault := []string{"w1:p2 default w1 claude working " + working.ID}
	for filter, want := range map[string][]string{
		"w1:p2": inDefault, "default/w1:p2": inDefault, "acme/w1:p2": {"acme/w1:p2 acme acme/w1 claude blocked " + blocked.ID},
		"w1": nil, "w1:p": nil, "acme": nil, "acme/": nil, "default/": nil, "default/acme/w1:p2": nil,
	} {
		var got []string
		for _, e := range r.entries(filter) {
			got = append(got, fmt.Sprint(e.Pane, " ", e.Session, " ", e.Workspace, " ", e.Agent, " ", e.To, " ", e.SessionID))
		}
		equal(t, "entries of "+filter, got, want)
	}
}

func TestAHerdrTurnIsDoneUntilItIsSeen(t *testing.T) {
	r := newHerdrRig(t)
	h := r.herdr("default", "w1:p1")
	r.start()
	r.awaitPane("w1:p1", "idle")
	h.Set("w1:p1", "working", "blocked", "working", "idle")
	r.awaitPane("w1:p1", "done")
	h.Focus("w1:p1")
	r.awaitPane("w1:p1", "idle")
	equal(t, "timeline", r.story("w1:p1"), []string{"idle?>working", "working>blocked", "blocked>working", "working>done", "done>idle"})
}

func TestAClosedHerdrTabOrAReleasedAgentIsGone(t *testing.T) {
	r := newHerdrRig(t)
	h := r.herdr("default")
	h.Open("w2:t1", "w2:p1")
	h.Launch("w2:p1", "pi", "idle")
	r.start()
	r.awaitPane("w2:p1", "idle")
	h.Open("w1:t1", "w1:p9") // a shell
	for pane, end := range map[string]func(){"w1:p1": func() { h.Release("w1:p1") }, "w1:p2": func() { h.CloseTab("w1:t1") }} {
		h.Open("w1:t1", pane)
		h.Launch(pane, "codex", "blocked")
		r.awaitPane(pane, "blocked")
		end()
		r.awaitPane(pane, "gone")
		equal(t, "timeline of "+pane, r.story(pane), []string{">blocked", "blocked>gone"})
	}
	equal(t, "entries in all", len(r.entries("")), 4)
}

func TestTheTimelineAnswersWhileHerdrIsDown(t *testing.T) {
	r := newHerdrRig(t)
	h := r.herdr("default", "w1:p1")
	r.start()
	r.awaitPane("w1:p1", "idle")
	h.Set("w1:p1", "blocked")
	blocked, before := r.awaitPane("w1:p1", "blocked"), r.entries("")

	h.Crash()
	equal(t, "timeline as the outage begins", r.entries(""), before)
	r.awaitPane("w1:p1", "unknown")
	equal(t, "timeline during the outage", r.entries(""), before)
	h.Restart()
	equal(t, "start of the wait after it", r.awaitPane("w1:p1", "blocked").Since, blocked.Since)

	h.Stop()
	r.awaitPane("w1:p1", "gone")
	equal(t, "timeline once Herdr has stopped", r.entries(""), before)
}

func TestAHerdrReconnectFollowsTheRebuildTable(t *testing.T) {
	const same, dated, changed, vanished, fresh = "w1:p1", "w1:p2", "w1:p3", "w1:p4", "w1:p5"
	// While Herdr restarts, spans stay open. While we do, they resume from entries.
	for _, restarting := range []string{"Herdr", "whowaits"} {
		t.Run(restarting, func(t *testing.T) {
			r := newHerdrRig(t)
			h := r.herdr("default", same, changed, vanished)
			r.start()
			for _, pane := range []string{same, changed, vanished} {
				r.awaitPane(pane, "idle")
				h.Set(pane, "working")
				r.awaitPane(pane, "working")
			}
			since, before := r.inPane(same).Since, r.entries("")

			h.Crash()
			if restarting == "whowaits" {
				r.stop()
			}
			h.Set(changed, "blocked")
			h.ClosePane(vanished)
			h.Open("w1:t1", fresh)
			h.Launch(fresh, "pi", "working")
			h.Restart()
			if restarting == "whowaits" {
				r.start()
			}

			equal(t, "start of a changed status", r.awaitPane(changed, "blocked").Since, 0)
			equal(t, "start of a new agent's status", r.awaitPane(fresh, "working").Since, 0)
			equal(t, "start of the same status", r.inPane(same).Since, since)
			equal(t, "the vanished one", r.inPane(vanished).Status, "gone")
			equal(t, "timeline after the rebuild", r.entries(""), before)

			h.Set(same, "blocked")
			h.Set(changed, "working")
			r.awaitPane(same, "blocked")
			r.awaitPane(changed, "working")
			entries := r.entries(same)
			equal(t, "time worked, across the outage", entries[0].PrevMS, new(entries[0].TS-entries[1].TS))
			equal(t, "timeline of the changed one", r.story(changed), []string{"idle?>working", "blocked?>working"})
		})
	}
	// Herdr dates nothing, so only the agent in a pane can date its status.
	t.Run("dated", func(t *testing.T) {
		r := newHerdrRig(t)
		r.herdr("default", dated).Link(dated, "claude", "id", "s")
		since := time.Now().Add(-time.Hour).Truncate(time.Second)
		r.claudeSays("s", "idle", since)
		r.start()
		r.eventually("both sources are heard", func() bool { return r.inPane(dated).Source == "agent" })
		equal(t, "start, and entries", []any{r.row("s").Since, len(r.entries(""))}, []any{float64(since.Unix()), 0})
	})
}

func TestAHerdrPaneJoinsItsAgentsOwnRow(t *testing.T) {
	r, c := newHerdrRig(t), &agenttest.Claude{ID: "s", Clock: agenttest.LongAgo()}
	h := r.herdr("acme", "w1:p1")
	h.Link("w1:p1", "claude", "id", "s")
	r.Write(c.File(), c.Turn("migrate"))
	r.start()
	r.awaitPane("acme/w1:p1", "idle")
	h.Set("w1:p1", "working")
	row := r.awaitPane("acme/w1:p1", "working")
	equal(t, "row", []any{row.ID, row.Title, row.Source, len(r.live().Sessions)}, []any{"s", "migrate", "herdr", 1})
	equal(t, "the entry's session", r.entries("acme/w1:p1")[0].SessionID, "s")
}

func TestAHerdrPlaceholderIsFoldedInWhenItsLinkAppears(t *testing.T) {
	r := newHerdrRig(t)
	h := r.herdr("default", "w1:p1")
	r.start()
	r.awaitPane("w1:p1", "idle")
	h.Set("w1:p1", "working")
	placeholder := r.awaitPane("w1:p1", "working")
	h.Link("w1:p1", "claude", "id", "s")
	equal(t, "start of the turn", r.await("s", "working").Since, placeholder.Since)
	h.Set("w1:p1", "blocked")
	r.await("s", "blocked")

	equal(t, "timeline", r.story("w1:p1"), []string{"idle?>working", "working>blocked"})
	equal(t, "the first entry's session", r.entries("w1:p1")[1].SessionID, "s")
	page := r.rig.api().Sessions()
	equal(t, "sessions", ids(append(page.Running, page.Sessions...)), []string{"s"})
}

func TestAHerdrPaneThatItsProcessNamedStaysJoinedWhenMoved(t *testing.T) {
	r := newHerdrRig(t)
	h := r.herdr("default", "w1:p1")
	r.start()
	r.awaitPane("w1:p1", "idle")
	r.Hub.Update("a hook", []session.Observation{{
		SessionID: "s", Source: session.SourceHook, Holder: "process", Status: session.Idle, Client: "claude",
		Terminal: session.Terminal{Kind: session.Herdr, Target: "w1:p1"}, // a process's environment never changes
	}})
	h.Move("w1:p1", "w2:t1", "w2:p1")
	equal(t, "row, rows and entries", []any{r.awaitPane("w2:p1", "idle").ID, len(r.live().Sessions), len(r.entries(""))}, []any{"s", 1, 0})
}
