package store

import (
	"testing"

	"whowaits/internal/session"
)

func TestTheTranscriptReplacesOurCopy(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	must(t, r.NoteHosting(ctx, session.Hosting{SessionID: "s", Agent: "mine", Directory: shop, CreatedAt: 1000}))
	equal(t, "totals with nothing said", r.sums(), [3]int{})
	ours := turn("ours", 5000)
	ours.Details = session.Details{}
	must(t, r.Transcribe(ctx, "s", ours))
	_, err := r.Retitle(ctx, "s", "A title")
	must(t, err)

	r.ingest(Update{SessionID: "s", Mode: Confirm, Batch: session.Batch{Details: session.Details{Branch: "main"}}})
	equal(t, "after a header alone", r.texts("s"), []string{"ours", "ours", "ours"})

	r.ingest(Update{SessionID: "s", Mode: Replace, Batch: turn("theirs", 4000)})
	must(t, r.Transcribe(ctx, "s", turn("late", 6000)))
	s := r.session("s")
	equal(t, "messages", r.texts("s"), []string{"theirs", "theirs", "theirs"})
	equal(t, "kept", []any{s.Title, s.Branch, s.LastSeen, s.CreatedAt(), s.Provisional}, []any{"A title", "main", session.Time(5000), session.Time(1000), false})
	equal(t, "totals", r.sums(), [3]int{1, 1, 1})
	equal(t, "calls", r.count("calls"), 1)
}

func TestWhatWeKnowOutlastsAReindex(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	must(t, r.NoteHosting(ctx, session.Hosting{
		SessionID: "s", Agent: "mine", Directory: "/src/hosted", SourceType: "bot", SourceID: "7", CreatedAt: 1000, ForkedFrom: "elder", Name: "Fork(1)",
	}))
	equal(t, "a branch is listed at once", r.sums(), [3]int{1, 0, 0})
	change, err := r.Label(ctx, "s", func(f *session.Labels) { f.PinnedAt, f.Color, f.Archived = 2000, "red", true })
	must(t, err)
	must(t, r.NoteHosting(ctx, session.Hosting{SessionID: "s", Agent: "mine", Directory: "/src/hosted", CreatedAt: 9000}))
	for range 2 {
		r.ingest(Update{SessionID: "s", Mode: Replace, Batch: turn("go", 4000)})
	}
	s := r.session("s")
	equal(t, "labels", s.Labels, change.Labels)
	equal(t, "hosting", []string{s.DisplayTitle(), s.HostedBy, s.Directory, s.SourceType, s.SourceID, s.ForkedFrom},
		[]string{"Fork(1)", "mine", "/src/hosted", "bot", "7", "elder"})
}

func TestRetitleSaysWhetherTheNameChanged(t *testing.T) {
	r := newRig(t)
	r.ingest(Update{SessionID: "s", Batch: turn("go", 1000)})
	retitle := func(title string) bool {
		changed, err := r.Retitle(t.Context(), "s", title)
		must(t, err)
		return changed
	}
	equal(t, "new, same, empty", []bool{retitle("One"), retitle("One"), retitle(" ")}, []bool{true, false, false})
	_, err := r.Label(t.Context(), "s", func(f *session.Labels) { f.UserName = "Mine" })
	must(t, err)
	equal(t, "under the user's name", retitle("Two"), false)
}
