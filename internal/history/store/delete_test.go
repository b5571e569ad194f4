package store

import (
	"errors"
	"testing"

	"whowaits/internal/session"
)

func TestNothingBringsADeletedSessionBack(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	part := func(id string, details session.Details) Update {
		b := turn(id, 1000)
		b.Details.Merge(details)
		b.Anchor(session.KeyOf(id))
		return Update{SessionID: id, Batch: b, Cursor: &Cursor{Stream: id, Path: id, Parser: []byte("text")}}
	}
	write := func(parts ...Update) {
		r.ingest(parts...)
		must(t, r.AppendTimeline(ctx, []session.Transition{{SessionID: "s", At: 1000, To: session.Blocked, Detail: "secret"}}))
		must(t, r.SavePresence(ctx, []session.Presence{{SessionID: "s", Attention: session.Attention{Watermark: 2000}}}))
		must(t, r.Transcribe(ctx, "s", turn("ours", 1000)))
	}
	write(part("s", session.Details{}), part("sub", session.Details{ParentID: "s"}), part("mcp", session.Details{JoinedTo: "s"}))
	must(t, r.Delete(ctx, "s"))
	write(part("s", session.Details{}), part("sub", session.Details{}), part("late", session.Details{ParentID: "s"}),
		Update{Batch: session.Batch{Names: map[string]string{"s": "A name"}}})

	for _, table := range []string{"sessions", "chunks", "calls", "edits", "anchors", "timeline", "cursors"} {
		equal(t, table, r.count(table), 0)
	}
	equal(t, "totals", r.sums(), [3]int{})
	_, unread := r.Record(ctx, "s")
	for what, err := range map[string]error{"read": unread, "delete": r.Delete(ctx, "s"), "host": r.NoteHosting(ctx, session.Hosting{SessionID: "s"})} {
		equal(t, what, errors.Is(err, session.ErrNotFound), true)
	}
	cursor, err := r.Cursor(ctx, "late")
	must(t, err)
	equal(t, "the index is told", cursor.Deleted, true)
}

func TestAForkOwnsWhatItsDeletedParentDid(t *testing.T) {
	r := newRig(t)
	shared := func(id string) Update {
		b := turn("shared", 1000)
		b.Anchor(1)
		return Update{SessionID: id, Batch: b}
	}
	r.ingest(shared("parent"), shared("fork"), Update{SessionID: "fork", Batch: turn("own", 2000)})
	equal(t, "before", []any{r.sums(), r.session("fork").Inherited}, []any{[3]int{2, 2, 2}, 3})
	must(t, r.Delete(t.Context(), "parent"))
	equal(t, "after", []any{r.sums(), r.session("fork").Inherited}, []any{[3]int{1, 2, 2}, 0})
}
