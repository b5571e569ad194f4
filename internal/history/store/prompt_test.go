package store

import (
	"path/filepath"
	"testing"

	"whowaits/internal/session"
)

var waitingPrompt = session.QueuedPrompt{ID: "p", SessionID: "s", Text: "next", QueuedAt: 1000, DeviceName: "phone", ResumeBy: 9000}

func (r *rig) queuePrompt(t *testing.T) {
	t.Helper()
	r.ingest(Update{SessionID: "s", Mode: Replace, Batch: turn("first", 1000)})
	must(t, r.SavePrompts(t.Context(), []session.QueuedPrompt{waitingPrompt}, nil))
}

func expectCopyOfPrompt(t *testing.T, what string, s *Store) {
	t.Helper()
	got, err := s.Prompts(t.Context(), "s")
	must(t, err)
	want := waitingPrompt
	want.ResumeBy = 0
	equal(t, what, got, []session.QueuedPrompt{want})
}

func TestPromptsAreHiddenAndDeletedWithTheirSession(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.queuePrompt(t)
	_, err := r.Keep(ctx, Retention{Excluded: []string{shop}, Covering: func(string) string { return shop }})
	must(t, err)
	must(t, r.SavePrompts(ctx, []session.QueuedPrompt{{ID: "late", SessionID: "s"}}, nil))
	equal(t, "while excluded", r.count("prompts"), 0)
	_, err = r.Keep(ctx, Retention{})
	must(t, err)
	expectCopyOfPrompt(t, "once it is back", r.Store)
	must(t, r.Delete(ctx, "s"))
	must(t, r.SavePrompts(ctx, []session.QueuedPrompt{{ID: "late", SessionID: "s"}}, nil))
	equal(t, "once deleted", r.count("prompts"), 0)
}

func TestNoCopyOfAPromptGoesOnWaiting(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	r := newRigAt(t, filepath.Join(dir, "live.db"), session.Machine{ID: "m"})
	r.queuePrompt(t)
	backup, err := OpenCopy(ctx, filepath.Join(dir, "live.db"), filepath.Join(dir, "backup.db"), &Forgotten{}, true)
	must(t, err)
	defer func() { must(t, backup.Close()) }()
	expectCopyOfPrompt(t, "in a backup", backup)

	merged := newRigAt(t, filepath.Join(dir, "merged.db"), session.Machine{ID: "other"})
	must(t, merged.Merge(ctx, r.Store))
	expectCopyOfPrompt(t, "merged", merged.Store)

	imported := newRig(t)
	_, err = imported.Import(ctx, filepath.Join(dir, "live.db"), func(Imported) {})
	must(t, err)
	expectCopyOfPrompt(t, "imported", imported.Store)
}

func TestReceiptsExpire(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	old := session.Receipt{Key: "old", At: 1000, State: session.RequestDone, Queued: "p"}
	must(t, r.SaveReceipt(ctx, old))
	for _, c := range []struct {
		at   session.Time
		want session.Receipt
	}{{old.At.Add(ReceiptLife), old}, {old.At.Add(ReceiptLife) + 1, session.Receipt{Key: "old"}}} {
		must(t, r.SaveReceipt(ctx, session.Receipt{Key: "new", At: c.at}))
		got, err := r.Receipt(ctx, "old")
		must(t, err)
		equal(t, "the old one", got, c.want)
	}
}
