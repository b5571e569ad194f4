package fleet

import (
	"context"
	"log/slog"
	"time"

	"whowaits/internal/sys"
)

// The topics on which the database's triggers tell of changes to its tables.
const (
	DevicesTopic       = "devices"
	NotificationsTopic = "notifications" // push subscriptions and mutes
)

// Follow returns a task that calls read after each connect and each notice on a topic,
// and again until it succeeds. Call Follow before Run.
func (l *Link) Follow(topic string, read func(context.Context) error) (task func(context.Context)) {
	wake := sys.NewSignal()
	l.On(topic, func(string) { wake.Raise() })
	return func(ctx context.Context) {
		var retry <-chan time.Time
		for wake.Await(ctx, retry) {
			err := read(ctx)
			if err != nil && retry == nil && ctx.Err() == nil {
				slog.Warn("cannot read what other machines have changed; will keep trying", "topic", topic, "error", err)
			}
			retry = nil
			if err != nil {
				retry = time.After(redialEvery)
			}
		}
	}
}
