//go:build unix

package spool

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/history/store"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/session"
)

// view knows the sessions that it names.
type view map[string]bool

func (view) Held(string) session.Record    { return session.Record{} }
func (b view) Known() map[string]bool      { return b }
func (view) Stored([]session.Record, bool) {}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, folder string, history *store.Store, b view) *Spool {
	t.Helper()
	s, err := Open(t.Context(), filepath.Join(folder, "spool.db"), history)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	s.Start(t.Context(), b)
	return s
}

func drained(t *testing.T, s *Spool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); s.Status().Writes > 0; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it has not drained: %+v", s.Status())
		}
	}
}

func expectEntries(t *testing.T, s *Spool, want ...string) {
	t.Helper()
	entries, err := s.Timeline(t.Context(), session.TimelineFilter{Limit: 10})
	must(t, err)
	var got []string
	for _, e := range entries {
		got = append(got, e.SessionID+" "+string(e.To))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}

func TestSpool(t *testing.T) {
	_, url := pgtest.ForTest(t)
	ctx, machine := t.Context(), session.Machine{ID: "m"}
	history, err := store.Open(ctx, url, machine)
	must(t, err)
	t.Cleanup(func() { must(t, history.Close()) })
	entry := func(id string, at session.Time, to session.Status) []session.Transition {
		return []session.Transition{{SessionID: id, At: at, To: to, Machine: machine}}
	}
	history.Intend(store.Retention{Excluded: []string{"/secret"}, Covering: func(string) string { return "/secret" }})
	folder, crashed := t.TempDir(), t.TempDir()
	s := start(t, folder, history, view{"real": true})

	history.Lose(errors.New("unplugged"))
	must(t, s.AppendTimeline(ctx, entry("pane", 1, session.Working)))
	must(t, s.MergePlaceholder(ctx, session.Merge{Placeholder: "pane", SessionID: "real", At: 2, Overlap: 3}))
	must(t, s.AppendTimeline(ctx, entry("other", 4, session.Idle)))
	must(t, s.AppendTimeline(ctx, []session.Transition{{SessionID: "excluded", Directory: "/secret", At: 4}}))
	must(t, s.AddAct(ctx, session.Act{SessionID: "real", At: 5}))
	must(t, s.SavePresence(ctx, []session.Presence{{SessionID: "real", Attention: session.Attention{ResultAt: 6}}}))
	expectEntries(t, s, "other idle", "real working")

	t.Run("conversations are refused first, and then the rest", func(t *testing.T) {
		s.limit = 2 * s.Status().Bytes
		if err := s.Transcribe(ctx, "real", session.Batch{}); !errors.Is(err, ErrFull) {
			t.Errorf("a conversation: %v", err)
		}
		must(t, s.AppendTimeline(ctx, entry("real", 7, session.Done)))
		if err := s.AddAct(ctx, session.Act{Text: strings.Repeat("x", int(s.limit))}); !errors.Is(err, ErrFull) {
			t.Errorf("an answer: %v", err)
		}
	})
	all := []string{"real done", "other idle", "real working"}

	t.Run("the files of a killed daemon hold it all, and it is applied once", func(t *testing.T) {
		must(t, os.CopyFS(crashed, os.DirFS(folder)))
		revived := start(t, crashed, history, view{})
		expectEntries(t, revived, all...)
		if unseen, err := revived.Unseen(ctx, 10); err != nil || len(unseen) != 1 || unseen[0].ID != "real" {
			t.Errorf("unseen: %v, %v", unseen, err)
		}
		must(t, history.Connect(ctx, nil))
		drained(t, revived)
		drained(t, s)
		expectEntries(t, s, all...)
		if acts, err := history.Acts(ctx, "real", 0, 10); err != nil || len(acts) != 1 {
			t.Errorf("answers: %v, %v", acts, err)
		}
	})

	t.Run("what the live view has dropped is forgotten", func(t *testing.T) {
		history.Lose(errors.New("unplugged"))
		s.sweep(ctx)
		expectEntries(t, s, "real done", "real working")
	})
}
