// Package cleared links the two sessions that /clear makes of one in a terminal.
//
// Neither transcript names the other. They are linked only if one process was seen to go from the
// first to the second, and the second's transcript begins with a /clear of that moment.
package cleared

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// longest is how far the command's date may be from when its new session was seen. Hooks run in between.
const longest = 30 * time.Second

// Linker stores the links.
type Linker struct {
	Hub   *live.Hub
	Store *store.Store
	// Transcribe adds to our own copy of a conversation.
	Transcribe func(ctx context.Context, id string, b session.Batch) error

	held     map[string]int    // the process of each connected session
	latest   map[int]string    // the session that each process took last
	switches map[string]change // by the session that was taken, until it has a transcript
}

type change struct {
	from string
	at   session.Time
}

// Run follows this machine's sessions until ctx ends.
func (l *Linker) Run(ctx context.Context) {
	for ctx.Err() == nil {
		view, sub := l.Hub.Own().Subscribe()
		stop := context.AfterFunc(ctx, func() { l.Hub.Unsubscribe(sub) })
		l.held, l.latest, l.switches = map[string]int{}, map[int]string{}, map[string]change{}
		for _, row := range view.Rows {
			l.note(row)
		}
		clear(l.switches) // their order is not known
		for c := range sub.Changes {
			l.follow(ctx, c)
		}
		stop()
	}
}

func (l *Linker) follow(ctx context.Context, c live.Change) {
	left := c.Removed
	for _, row := range c.Rows {
		l.note(row)
		if found, ok := l.switches[row.ID]; ok && row.Stored > 0 {
			delete(l.switches, row.ID)
			if err := l.link(ctx, found, row.ID); err != nil && ctx.Err() == nil {
				slog.Warn("cannot link a session to the one that was cleared", "session", row.ID, "error", err)
			}
		}
		if !row.Connected {
			left = append(left[:len(left):len(left)], row.ID)
		}
	}
	for _, id := range left {
		if pid := l.held[id]; l.latest[pid] == id {
			delete(l.latest, pid)
		}
		delete(l.held, id)
	}
	if len(c.Removed) > 0 {
		maps.DeleteFunc(l.switches, func(id string, _ change) bool { return l.Hub.Own().Row(id) == nil })
	}
}

// note remembers which session a process holds, and which it held before.
func (l *Linker) note(row *live.Row) {
	if !row.Connected || row.PID == 0 || row.Placeholder || row.Source == session.SourceHost || row.Source == session.SourceReport || l.held[row.ID] == row.PID {
		return
	}
	if from := l.latest[row.PID]; from != "" {
		if earlier, empty := l.switches[from]; empty { // it was cleared again before anything was said
			from = earlier.from
		}
		l.switches[row.ID] = change{from, row.ConnectedAt}
	}
	l.held[row.ID], l.latest[row.PID] = row.PID, row.ID
}

func (l *Linker) link(ctx context.Context, c change, id string) error {
	page, err := l.Store.Messages(ctx, store.MessageFilter{SessionID: id, Limit: 2, Inherited: true})
	if err != nil || len(page.Messages) == 0 {
		return err
	}
	first := page.Messages[0]
	if first.Kind != session.Notice || first.Text != "/clear" || c.at.Sub(first.At).Abs() > longest {
		return nil
	}
	before, err := l.Store.Messages(ctx, store.MessageFilter{SessionID: c.from, Limit: 1, NewestFirst: true})
	if errors.Is(err, session.ErrNotFound) || err == nil && len(before.Messages) == 0 {
		return nil // nothing was said in it
	} else if err != nil {
		return err
	}
	if last := before.Messages[0].Link; last != nil && last.SessionID == id {
		return nil
	}
	// Two notices of one date would be taken for two readings of one.
	onward, back := session.ClearedLinks(c.from, id, first.At-1)
	return errors.Join(
		l.Transcribe(ctx, c.from, session.Batch{Messages: []session.Message{onward}}),
		l.Transcribe(ctx, id, session.Batch{Messages: []session.Message{back}}))
}
