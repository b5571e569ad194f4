package notify

import (
	"context"
	"log/slog"

	"whowaits/internal/history/store"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
)

// What can become of a notification.
const (
	sent    = "sent"
	skipped = "skipped"
	failed  = "failed"
	cleared = "cleared"
)

// entry returns n's line in the log. at is zero if it reached no target.
func (n note) entry(result, reason string, at channel.Traits) store.NotifyEntry {
	return store.NotifyEntry{
		At: session.Now(), SessionID: n.sessionID, Kind: string(n.kind), Title: n.title, Body: n.body,
		Result: result, Reason: reason, Channel: at.Channel, Target: at.Target,
	}
}

// log stores entries, also while the daemon stops.
func (n *Notifier) log(ctx context.Context, entries []store.NotifyEntry) {
	if len(entries) > 0 {
		ctx = context.WithoutCancel(ctx)
		warn(ctx, n.Store.AppendNotifyLog(ctx, entries))
	}
}

// warn reports a failure of the store, which holds no notification back.
func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("notifying without the database", "error", err)
	}
}
