package catalog

import (
	"context"
	"path/filepath"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
	"whowaits/internal/workspace"
)

var must = agenttest.Must

// rig is a Catalog on a real store and hub, with one workspace, and is its own Host.
type rig struct {
	*Catalog
	t      *testing.T
	ws     *workspace.Workspace
	hosted map[string]bool
	told   []string // the names that clients were told
}

func newRig(t *testing.T) *rig {
	t.Helper()
	dir := t.TempDir()
	history, err := store.Open(t.Context(), filepath.Join(dir, "test.db"), session.Machine{ID: "m"})
	must(t, err)
	t.Cleanup(func() { must(t, history.Close()) })
	registry, err := workspace.Open([]session.Folder{{Dir: dir, Trusted: true}}, filepath.Join(dir, "workspaces.json"))
	must(t, err)
	hub := live.New(t.Context(), live.Options{Store: history})
	r := &rig{t: t, ws: registry.Primary(), hosted: map[string]bool{}}
	r.Catalog = New(Options{Store: history, Hub: hub, Host: r, Workspaces: registry, Committed: func(store.Commit) {}})
	return r
}

func (r *rig) Hosts(id string) bool        { return r.hosted[id] }
func (r *rig) Flush(context.Context) error { return nil }
func (r *rig) Unnamed(_, title string)     { r.told = append(r.told, title) }
func (r *rig) Renamed(_, name string)      { r.told = append(r.told, name) }

func (r *rig) Retire(_ context.Context, id string) func() {
	delete(r.hosted, id)
	return func() {}
}

func (r *rig) host(id string, createdAt session.Time) {
	r.t.Helper()
	must(r.t, r.Store.NoteHosting(r.t.Context(), session.Hosting{SessionID: id, Agent: "mine", Directory: r.ws.Dir, CreatedAt: createdAt}))
	r.hosted[id] = true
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
