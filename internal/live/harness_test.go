package live

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// rig is a hub over a real database, in fake time, watching the session "s".
type rig struct {
	t     *testing.T
	store *store.Store
	hub   *Hub
	stop  func()
	// wrap, if set, stands between the hub and the store.
	wrap      func(Store) Store
	watchFile string
}

func inRig(t *testing.T, test func(r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		var err error
		r.store, err = store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"), session.Machine{ID: "m", Name: "here"})
		r.must(err)
		defer func() { r.stop(); r.must(r.store.Close()) }()
		r.start()
		r.hub.Rebuild("agent", nil)
		test(r)
	})
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) start() {
	var s Store = r.store
	if r.wrap != nil {
		s = r.wrap(s)
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.hub = New(ctx, Options{
		Store: s, Machine: session.Machine{ID: "m", Name: "here"}, Feeds: []string{"agent"},
		Recording: true, Retention: 90 * 24 * time.Hour, WatchFile: r.watchFile, SumUpTurn: r.store.SumUpTurn,
	})
	stopped := make(chan struct{})
	go func(hub *Hub) { defer close(stopped); hub.Run(ctx) }(r.hub)
	r.stop = func() { cancel(); <-stopped }
}

// restart stops the hub for an hour, and has a new one find these sources.
func (r *rig) restart(found ...session.Observation) {
	r.stop()
	r.pass(time.Hour)
	r.start()
	r.hub.Rebuild("agent", found)
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// says returns what the agent's own status file would say now.
func says(status session.Status) session.Observation {
	o := session.Observation{SessionID: "s", Source: session.SourceAgent, Holder: "1", Status: status, At: session.Now(), Client: "claude", AsksInOrder: true}
	if status == session.Blocked {
		o.Reason = session.Permission
	}
	return o
}

// after lets time pass, and then has the agent report a status.
func (r *rig) after(d time.Duration, status session.Status) session.Observation {
	r.pass(d)
	o := says(status)
	r.report(o)
	return o
}

func (r *rig) report(all ...session.Observation) {
	r.hub.Update("agent", all)
	synctest.Wait()
}

// write stores messages of session id, dated now unless they have a date.
func (r *rig) write(id string, details session.Details, messages ...session.Message) {
	r.t.Helper()
	update := store.Update{SessionID: id, Batch: session.Batch{Details: details}}
	for _, m := range messages {
		if m.At == 0 {
			m.At = session.Now()
		}
		update.Batch.Add(m)
	}
	changes, err := r.store.Ingest(context.Background(), []store.Update{update})
	r.must(err)
	r.hub.Stored([]session.Record{changes[0].Record}, changes[0].Catalog)
}

func (r *rig) transcript(messages ...session.Message) {
	r.t.Helper()
	r.write("s", session.Details{Client: "claude"}, messages...)
}

var (
	prompt = session.Message{Kind: session.Prompt, Text: "go"}
	answer = session.Message{Kind: session.Reply, Text: "all done"}
)

func ends(outcome session.Outcome) session.Message {
	return session.Message{Kind: session.TurnEnd, Outcome: outcome}
}

func bash(id, command string) session.Message {
	return session.Message{Kind: session.Call, CallID: id, Tool: "Bash", Text: command}
}

// begin launches the session and starts a turn.
func (r *rig) begin() {
	r.after(time.Second, session.Idle)
	r.after(time.Second, session.Working)
	r.transcript(prompt)
}

// finish ends the running turn after ten seconds.
func (r *rig) finish(outcome session.Outcome) session.Observation {
	r.pass(10 * time.Second)
	r.transcript(answer, ends(outcome))
	return r.after(0, session.Idle)
}

func (r *rig) row() Row {
	r.t.Helper()
	for _, row := range r.hub.View().Rows {
		if row.ID == "s" {
			return *row
		}
	}
	return Row{Status: session.Gone}
}

// timeline returns the stored entries of "s", oldest first, such as "idle 1s working".
func (r *rig) timeline() string {
	r.t.Helper()
	r.must(r.hub.Flush(context.Background()))
	entries, err := r.store.Timeline(context.Background(), session.TimelineFilter{SessionID: "s", Limit: 1000})
	r.must(err)
	var text string
	for _, e := range entries {
		step := string(e.To)
		if e.PrevMS != nil {
			step = fmt.Sprint(time.Duration(*e.PrevMS)*time.Millisecond, " ", step)
		} else if e.From != "" {
			step = "? " + step
		}
		text = step + " " + text
	}
	return strings.TrimSpace(text)
}

func (r *rig) equal(what string, got, want any) {
	r.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) status(want session.Status) {
	r.t.Helper()
	r.equal("status", r.row().Status, want)
}
