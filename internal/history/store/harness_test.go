package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/session"
)

const shop = "/src/shop"

// rig is a store on a real database.
type rig struct {
	*Store
	t *testing.T
}

func newRig(t *testing.T) *rig {
	t.Helper()
	return newRigAt(t, newLocation(t), session.Machine{ID: "m", Name: "here"})
}

func newRigAt(t *testing.T, location string, machine session.Machine) *rig {
	t.Helper()
	s, err := Open(t.Context(), location, machine)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return &rig{s, t}
}

// turn returns a prompt, a tool call and a reply, whose keys come from the prompt.
func turn(prompt string, at session.Time) session.Batch {
	b := session.Batch{Details: session.Details{Client: "claude", Directory: shop}}
	for _, kind := range []session.Kind{session.Prompt, session.Call, session.Reply} {
		b.Add(session.Message{Kind: kind, At: at, Text: prompt, CallID: prompt, Key: session.KeyOf(prompt, string(kind))})
	}
	return b
}

func (r *rig) ingest(updates ...Update) {
	r.t.Helper()
	_, err := r.Ingest(r.t.Context(), updates)
	must(r.t, err)
}

func (r *rig) session(id string) session.Record {
	r.t.Helper()
	record, err := r.Record(r.t.Context(), id)
	must(r.t, err)
	return record
}

func (r *rig) texts(id string) (texts []string) {
	r.t.Helper()
	page, err := r.Messages(r.t.Context(), MessageFilter{SessionID: id, Limit: 100})
	must(r.t, err)
	for _, m := range page.Messages {
		texts = append(texts, m.Text)
	}
	return texts
}

// sums returns the sessions, prompts and calls of all clients.
func (r *rig) sums() (sums [3]int) {
	r.t.Helper()
	page, err := r.List(r.t.Context(), ListFilter{Limit: 1})
	must(r.t, err)
	for _, c := range page.Clients {
		sums = [3]int{sums[0] + c.Sessions, sums[1] + c.Prompts, sums[2] + c.Calls}
	}
	return sums
}

func (r *rig) count(table string) (n int) {
	r.t.Helper()
	must(r.t, r.read(r.t.Context(), func(t *tx) error {
		_, err := t.one(`SELECT COUNT(*) FROM `+table, nil, &n)
		return err
	}))
	return n
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
