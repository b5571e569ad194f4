package cli

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"
)

// unrepeated is a log handler that passes on the same warning or error at most once a minute, so
// that a fault that is retried, or met by each poll, does not fill it.
type unrepeated struct {
	slog.Handler

	mu    sync.Mutex
	since time.Time
	said  map[string]bool
}

func (u *unrepeated) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn && u.isRepeat(r) {
		return nil
	}
	return u.Handler.Handle(ctx, r)
}

func (u *unrepeated) isRepeat(r slog.Record) bool {
	parts := []string{r.Message}
	for attr := range r.Attrs {
		parts = append(parts, attr.String())
	}
	line := strings.Join(parts, " ")

	const remembered = 1000
	u.mu.Lock()
	defer u.mu.Unlock()
	if r.Time.Sub(u.since) >= time.Minute || len(u.said) >= remembered {
		u.since, u.said = r.Time, map[string]bool{}
	}
	repeat := u.said[line]
	u.said[line] = true
	return repeat
}
