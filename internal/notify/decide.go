package notify

import (
	"slices"

	"github.com/google/uuid"

	"whowaits/internal/live"
	"whowaits/internal/notify/channel"
	"whowaits/internal/session"
	"whowaits/internal/sys"
)

const isDialog = "it is a menu or a settings dialog"

// decide sends one message for the sessions that are due, less those that a rule
// excludes. Either way their needs are dealt with.
func (w *watcher) decide(due, mutes []string, reachable bool, sentElsewhere map[string]bool) {
	now := session.Now()
	var notes []note
	for _, id := range due {
		s, row := w.watches[id], w.rows[id]
		n, told := w.noteOf(row, s.shownAsk(row)), markOf(row, now)
		if s.told != nil {
			told.Tag = s.told.Tag // that notification is still out
		}
		if s.pending == nil {
			n, told.Reminded = n.asReminder(), true
		}
		s.told, s.pending = told, nil
		w.save(id, told)
		if reason := w.objection(row, mutes, reachable); reason != "" {
			w.skip(n, reason)
		} else if sentElsewhere[id] {
			w.skip(n, "another machine has sent it")
		} else {
			notes = append(notes, n)
		}
	}
	if len(notes) == 0 {
		return
	}
	p := &outgoing{Message: compose(notes, w.PublicURL, now), notes: notes}
	p.ID = messageID(p.Tag, now)
	for _, n := range notes {
		s := w.watches[n.sessionID]
		replaced := *s.told
		s.told.Tag = p.Tag
		w.release(&replaced, n.sessionID, w.rows[n.sessionID], s.restored)
		s.restored = false
	}
	w.sentAt, w.todo.messages = now, append(w.todo.messages, p)
}

// objection returns why a row's need is not to be sent, or nothing.
func (w *watcher) objection(row *live.Row, mutes []string, reachable bool) string {
	switch kind := string(kindOf(row)); {
	case needOf(row) == needsClosing:
		return isDialog
	case !slices.Contains(w.Events, kind):
		return "notify_events leaves out " + kind
	case slices.ContainsFunc(mutes, func(muted string) bool { return isIn(row, muted) }):
		return "the project is muted"
	case !reachable:
		return "no channel is set up"
	default:
		return ""
	}
}

// isIn reports whether a row's folder or its project is a folder, or lies below it.
func isIn(row *live.Row, folder string) bool {
	return folder != "" && (sys.Within(row.Directory, folder) || sys.Within(row.ProjectOr(row.Directory), folder))
}

// release clears the notification that told of a need, once no other need shares
// it. row is the session's last, and may be nil.
func (w *watcher) release(told *mark, id string, row *live.Row, restored bool) {
	if told.Tag == "" {
		return
	}
	for _, s := range w.watches {
		if s.told != nil && s.told.Tag == told.Tag {
			return
		}
	}
	n := note{sessionID: id, kind: channel.Ask, title: "whowaits", body: "No longer waiting"}
	switch told.Need {
	case needsLook:
		n.kind, n.body = channel.Finished, "Seen"
	case needsCheck:
		n.kind, n.body = channel.Runaway, "It has moved on"
	}
	if row != nil {
		n.title = w.nameOf(row)
	}
	message := compose([]note{n}, w.PublicURL, 0)
	message.ID, message.Kind, message.Tag, message.Urgent = uuid.NewString(), channel.Clear, told.Tag, false
	w.todo.messages = append(w.todo.messages, &outgoing{Message: message, notes: []note{n}, restored: restored})
}

func (w *watcher) skip(n note, reason string) {
	w.todo.skipped = append(w.todo.skipped, n.entry(skipped, reason, channel.Traits{}))
}
