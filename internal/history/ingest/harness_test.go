package ingest

import (
	"context"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/claude"
	"whowaits/internal/agent/cline"
	"whowaits/internal/agent/codex"
	"whowaits/internal/agent/gemini"
	"whowaits/internal/agent/opencode"
	"whowaits/internal/agent/qwen"
	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

type object = agenttest.Object

var must = agenttest.Must

// rig drives an index by hand over a real database, with no timers or events.
type rig struct {
	agenttest.Home
	env      agent.Env
	store    *store.Store
	index    *Index
	kept     originals.Folder
	upgrade  func(claude *agent.Agent) // changes what the next restart reads with
	catalogs int                       // commits that changed the catalog
	wanted   map[string]bool
	order    []string
}

func (r *rig) committed(c store.Commit) {
	if r.index != nil {
		r.index.Committed(c)
	}
	records, catalog := c.Records()
	for _, record := range records {
		r.order = append(r.order, record.ID)
	}
	if catalog {
		r.catalogs++
	}
}
func (*rig) Indexing(session.Progress)  {}
func (*rig) Connected() map[string]bool { return nil }
func (*rig) Ready() <-chan struct{}     { return nil }
func (*rig) Wanting() <-chan struct{}   { return nil }
func (*rig) Glimpsed([]session.Record)  {}

func (r *rig) TakeWanted() (ids map[string]bool) {
	ids, r.wanted = r.wanted, nil
	return ids
}

func newRig(t testing.TB) *rig {
	t.Helper()
	return newRigAt(t, agenttest.NewHome(t), filepath.Join(t.TempDir(), "test.db"), "m")
}

// newRigAt returns a machine, whose home and database others may share.
func newRigAt(t testing.TB, home agenttest.Home, location, machine string) *rig {
	t.Helper()
	r := &rig{Home: home}
	r.env = r.Env()
	var err error
	r.store, err = store.Open(context.Background(), location, session.Machine{ID: machine, Name: "the " + machine})
	must(t, err)
	r.store.OnCommit(r.committed)
	r.kept = r.store.Originals()
	if machine != "m" || r.kept == "" {
		r.kept = originals.In(t.TempDir())
	}
	t.Cleanup(r.close)
	return r
}

func (r *rig) close() {
	if r.index != nil {
		r.index.unpark()
		must(r.T, r.index.awaitWords(context.Background()))
	}
	must(r.T, r.store.Close())
}

func allAgents(env agent.Env) []agent.Agent {
	return []agent.Agent{claude.New(env), codex.New(env), gemini.New(env), qwen.New(env), opencode.New(env), cline.New(env)}
}

// restart begins again from what is stored.
func (r *rig) restart() {
	r.T.Helper()
	agents := allAgents(r.env)
	if r.upgrade != nil {
		r.upgrade(&agents[0])
	}
	r.index = New(Options{Store: r.store, Originals: r.kept, Agents: agents, Listener: r, Free: func() int64 { return math.MaxInt64 }})
	r.index.tree.watches.limit = 0
	must(r.T, r.index.reach(r.T.Context()))
}

// sync looks at every folder, and stores all that is new.
func (r *rig) sync() {
	r.T.Helper()
	if r.index == nil {
		r.restart()
	}
	for _, d := range r.index.tree.folders {
		r.index.tree.list(d)
	}
	for _, d := range r.index.tree.databases {
		d.nextList = time.Time{}
	}
	r.glance()
}

// glance looks at the databases as each tick does, and stores what that finds.
func (r *rig) glance() {
	r.T.Helper()
	r.index.tree.checkDatabases(r.T.Context())
	r.drain()
}

func (r *rig) drain() {
	r.T.Helper()
	for first := true; first || r.index.hasWork(); first = false {
		must(r.T, r.index.round(context.Background()))
	}
}

func (r *rig) session(id string) session.Record {
	r.T.Helper()
	record, err := r.store.Record(context.Background(), id)
	must(r.T, err)
	return record
}

func (r *rig) list() store.Page {
	r.T.Helper()
	page, err := r.store.List(context.Background(), store.ListFilter{Limit: 5000})
	must(r.T, err)
	return page
}

func (r *rig) messages(id string) (all []session.Numbered) {
	r.T.Helper()
	for filter := (store.MessageFilter{SessionID: id, Limit: 7}); ; {
		page, err := r.store.Messages(context.Background(), filter)
		must(r.T, err)
		all = append(all, page.Messages...)
		if !page.More {
			return all
		}
		filter.Cursor = all[len(all)-1].Seq
	}
}

func (r *rig) texts(id string, kind session.Kind) []string {
	r.T.Helper()
	texts := []string{}
	for _, m := range r.messages(id) {
		if m.Kind == kind {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func (r *rig) skipped(id string) store.Skipped {
	r.T.Helper()
	cursor, err := r.store.Cursor(context.Background(), id)
	must(r.T, err)
	return cursor.Skipped
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t fataler, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func newClaude(id string) *agenttest.Claude {
	return &agenttest.Claude{ID: id, Clock: agenttest.LongAgo()}
}

func newCodex(id string) *agenttest.Codex {
	return &agenttest.Codex{ID: id, Clock: agenttest.LongAgo()}
}

// requests returns the tokens of n of agenttest's requests.
func requests(n int64) session.Tokens { return session.Tokens{Input: 10 * n, Output: 5 * n} }
