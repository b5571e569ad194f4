package store

import (
	"slices"
	"testing"
)

func TestTheNotifyLogIsBoundedAndForgetsADeletedSession(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	r.ingest(Update{SessionID: "s", Batch: turn("hello", 1000)})
	must(t, r.AppendNotifyLog(ctx, slices.Repeat([]NotifyEntry{{SessionID: "s", Body: "private"}}, NotifyLogSize)))
	must(t, r.AppendNotifyLog(ctx, []NotifyEntry{{SessionID: "other"}}))
	equal(t, "entries", r.count("notify_log"), NotifyLogSize)

	must(t, r.Delete(ctx, "s"))
	must(t, r.AppendNotifyLog(ctx, []NotifyEntry{{SessionID: "s", Body: "late"}}))
	entries, err := r.NotifyLog(ctx, 0, 10)
	must(t, err)
	equal(t, "entries after the deletion", entries, []NotifyEntry{{ID: NotifyLogSize + 1, SessionID: "other"}})
}
