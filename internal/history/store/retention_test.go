package store

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"whowaits/internal/session"
)

func TestFoldersStayExcludedThroughALateConnect(t *testing.T) {
	s, err := New(filepath.Join(t.TempDir(), "db"), session.Machine{ID: "m"})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	k := Retention{Excluded: []string{"/secret"}, Covering: func(string) string { return "/secret" }}
	s.Intend(k)
	connected := make(chan error, 1)
	go func() {
		connected <- s.Connect(t.Context(), func(ctx context.Context) error {
			_, err := s.Keep(ctx, k)
			return err
		})
	}()
	for over := false; !over; {
		over = len(connected) > 0
		if !s.Excludes("/secret/plans") {
			t.Fatal("the folder was let in")
		}
	}
	if err := <-connected; err != nil {
		t.Fatal(err)
	}
}

func TestASessionStaysWhileAForkThatCopiedNothingDoes(t *testing.T) {
	r, fork := newRig(t), turn("later", session.Now())
	fork.Details.DeclaredFork = "parent"
	r.ingest(Update{SessionID: "parent", Batch: turn("earlier", 1000)}, Update{SessionID: "fork", Batch: fork}, Update{SessionID: "other", Batch: turn("other", 1000)})
	_, err := r.Keep(t.Context(), Retention{Period: time.Hour})
	must(t, err)
	_, removed, err := r.Expire(t.Context(), []string{"parent", "other"}, func() map[string]bool { return nil })
	must(t, err)
	equal(t, "removed", []any{len(removed), removed[0].ID}, []any{1, "other"})
}
