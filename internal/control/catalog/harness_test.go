package catalog

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/config"
	"whowaits/internal/control/host"
	"whowaits/internal/control/host/hosttest"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

var must = agenttest.Must

// rig is a Catalog on a real store, hub and host, with one workspace.
type rig struct {
	*Catalog
	t      *testing.T
	ws     *workspace.Workspace
	events *host.Subscription // of the session that was hosted last
}

// noView is a host.LiveView that keeps a hosted session out of the hub.
type noView struct{}

func (noView) Rebuild(string, []session.Observation) {}
func (noView) Update(string, []session.Observation)  {}
func (noView) Follows(string, int, string) bool      { return false }
func (noView) HeldElsewhere(string) bool             { return false }
func (noView) Flush(context.Context) error           { return nil }

func newRig(t *testing.T) *rig {
	t.Helper()
	dir := t.TempDir()
	history, err := store.Open(t.Context(), filepath.Join(dir, "test.db"), session.Machine{ID: "m"})
	must(t, err)
	t.Cleanup(func() { must(t, history.Close()) })
	openRegistry := func() *workspace.Registry {
		registry, err := workspace.Open([]session.Folder{{Dir: dir, Trusted: true}}, filepath.Join(dir, "workspaces.json"))
		must(t, err)
		return registry
	}
	// The host has a registry of its own, so that only the catalog moves the rig's version.
	hosted := host.New(host.Options{
		Workspaces: openRegistry(), LiveView: noView{}, Archive: history,
		Settings: config.Hosting{
			Agents:      map[string][]string{"mine": hosttest.Command("-state", dir)},
			MaxSessions: 1, MaxTotalSessions: 1, EventRing: 100, AgentTimeout: time.Minute,
		},
	})
	var running sync.WaitGroup
	running.Go(func() { hosted.Run(t.Context()) })
	t.Cleanup(running.Wait)
	registry, hub := openRegistry(), live.New(t.Context(), live.Options{Store: history})
	catalog := New(Options{Store: history, Hub: hub, Host: hosted, Workspaces: registry, Committed: func(store.Commit) {}})
	return &rig{Catalog: catalog, t: t, ws: registry.Primary()}
}

// host stores a session, and has the scripted agent resume it.
func (r *rig) host(id string, createdAt session.Time) {
	r.t.Helper()
	must(r.t, r.Store.NoteHosting(r.t.Context(), session.Hosting{SessionID: id, Agent: "mine", Directory: r.ws.Dir, CreatedAt: createdAt}))
	must(r.t, os.WriteFile(filepath.Join(r.ws.Dir, id+".updates"), nil, 0o600))
	_, err := r.Host.Restore(r.t.Context(), id, host.Request{Workspace: r.Host.Workspaces.Primary()}, false)
	must(r.t, err)
	r.events, err = r.Host.Subscribe(id, host.Watch{})
	must(r.t, err)
}

// namesTold returns the names that the hosted session's clients have been told.
func (r *rig) namesTold() (names []string) {
	r.t.Helper()
	events, err := r.events.Next(r.t.Context(), 0)
	must(r.t, err)
	for _, e := range events {
		if e.Type == "session_metadata_updated" {
			names = append(names, gjson.GetBytes(e.Data, "displayName").Str)
		}
	}
	return names
}

// say returns a batch of one prompt.
func (r *rig) say(text string, at session.Time) session.Batch {
	b := session.Batch{Details: session.Details{Directory: r.ws.Dir}}
	b.Add(session.Message{Kind: session.Prompt, Text: text, At: at})
	return b
}

// index stores b as a stretch of the agent's transcript.
func (r *rig) index(id string, b session.Batch) {
	r.t.Helper()
	u := store.Update{SessionID: id, Batch: b}
	if record, _ := r.Store.Record(r.t.Context(), id); record.Provisional {
		u.Mode = store.Replace
	}
	_, err := r.Store.Ingest(r.t.Context(), []store.Update{u})
	must(r.t, err)
}

// endTurn stores a watermark, as the hub does.
func (r *rig) endTurn(id string, at session.Time) {
	r.t.Helper()
	must(r.t, r.Store.SavePresence(r.t.Context(), []session.Presence{{SessionID: id, Attention: session.Attention{Watermark: at}}}))
}
