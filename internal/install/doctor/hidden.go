package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// hiddenSessions has a check for each setting that hides some.
func hiddenSessions(ctx context.Context, history *store.Store) Source {
	s := Source{Name: "hidden", Label: "Hidden sessions", Found: true, Home: history.Retention().Origin, Skipped: []Skip{}}
	hidings, err := history.Hidings(ctx)
	if err != nil && !errors.Is(err, session.ErrNoDatabase) { // the database has a check of its own
		s.Checks = append(s.Checks, Check{Name: "Count", State: Broken, Detail: err.Error()})
	}
	for _, h := range hidings {
		detail := "hides " + session.Plural(h.Sessions, "session")
		if h.Folder != "" {
			detail += " of " + h.Folder
		}
		if h.OnlyCopies > 0 {
			detail += fmt.Sprintf(", %d with no other copy", h.OnlyCopies)
		}
		s.Checks = append(s.Checks, Check{
			Name: store.Setting(h.Folder), State: Attention, Detail: detail + ", to be destroyed from " + time.UnixMilli(int64(h.DestroyAt)).Format("2006-01-02 15:04 MST"),
			Fix: `to bring them back, undo the setting and restart whowaits; "whowaits prune" lists them`,
		})
	}
	return s
}
