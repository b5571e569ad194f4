package notify

import (
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/live"
	"whowaits/internal/session"
)

// reappearTime is how long a wait may be missing, after our start or the loss of its
// source, and still be the same wait when it returns.
const reappearTime = 30 * time.Second

// watcher follows what each session needs, and decides what to send. It does no
// I/O: what is to be done piles up in todo.
type watcher struct {
	Rules
	several func() bool // see Options
	rows    map[string]*live.Row
	watches map[string]*watch // only of sessions with a need
	sentAt  session.Time      // of the latest message
	todo    todo
}

// watch is what is known of one session's needs.
type watch struct {
	told     *mark // the need that was sent or skipped
	restored bool  // told dates from before our start
	// keepUntil, unless zero, is how long told stays though no row shows its need.
	keepUntil session.Time
	pending   *mark // the need that is in its grace period
}

// todo is what a watcher wants stored and sent.
type todo struct {
	marks    map[string]*store.NotifyMark
	skipped  []store.NotifyEntry
	merges   []placeholderMerge
	messages []*outgoing
}

// placeholderMerge says that a placeholder turned out to be a real session.
type placeholderMerge struct {
	placeholder *live.Row
	into        string
}

func newWatcher(rules Rules, several func() bool, marks []store.NotifyMark) *watcher {
	w := &watcher{Rules: rules, several: several, rows: map[string]*live.Row{}, watches: map[string]*watch{}}
	for _, m := range marks {
		w.watches[m.SessionID] = &watch{told: (*mark)(&m), restored: true, keepUntil: session.Now().Add(reappearTime)}
	}
	return w
}

func (w *watcher) takeTodo() todo {
	taken := w.todo
	w.todo = todo{}
	return taken
}

// save has a session's mark stored, or removed if it is nil.
func (w *watcher) save(id string, m *mark) {
	if w.todo.marks == nil {
		w.todo.marks = map[string]*store.NotifyMark{}
	}
	w.todo.marks[id] = (*store.NotifyMark)(m)
}

// resync takes a whole view.
func (w *watcher) resync(rows []*live.Row) {
	shown := map[string]bool{}
	for _, row := range rows {
		shown[row.ID] = true
	}
	var removed []string
	for id := range w.rows {
		if !shown[id] {
			removed = append(removed, id)
		}
	}
	w.apply(rows, removed)
}

// apply takes one change of the view.
func (w *watcher) apply(rows []*live.Row, removed []string) {
	for _, id := range removed {
		w.followPlaceholder(w.rows[id], rows)
	}
	for _, row := range rows {
		w.update(row.ID, row)
	}
	for _, id := range removed {
		w.update(id, nil)
	}
}

// followPlaceholder hands the needs of a row that leaves to the session that took over its pane.
func (w *watcher) followPlaceholder(leaving *live.Row, changed []*live.Row) {
	if leaving == nil || !leaving.Placeholder || leaving.Terminal.Target == "" {
		return
	}
	for _, row := range changed {
		if row.Placeholder || row.Terminal != leaving.Terminal {
			continue
		}
		w.todo.merges = append(w.todo.merges, placeholderMerge{leaving, row.ID})
		if from, to := w.watches[leaving.ID], w.watches[row.ID]; from != nil && (to == nil || to.told == nil) {
			delete(w.watches, leaving.ID)
			w.watches[row.ID] = from
			if w.rows[row.ID] == nil {
				w.rows[row.ID] = leaving
			}
			w.save(leaving.ID, nil)
			w.save(row.ID, from.told)
		}
		return
	}
}

// update takes a session's row, which is nil if it has none.
func (w *watcher) update(id string, row *live.Row) {
	before, s, now := w.rows[id], w.watches[id], session.Now()
	w.rows[id] = row
	if row == nil {
		delete(w.rows, id)
	} else if before != nil && before.Outcome != session.Cancelled && row.Outcome == session.Cancelled {
		w.skip(w.noteOf(row, row.Ask), "the turn was cancelled")
	}
	if s == nil {
		s = &watch{}
	}
	if s.told != nil {
		w.reviewTold(id, s, row, before)
	}
	wanted := needOf(row) != "" && (s.told == nil || s.told.newAsk(row) != nil)
	if s.pending != nil && (!wanted || !s.pending.open(row)) {
		w.skip(w.noteOf(before, s.shownAsk(before)), whyDropped(s.pending, row))
		s.pending = nil
	}
	if wanted && s.pending == nil {
		s.pending = markOf(row, now)
	}
	w.watches[id] = s
	if s.told == nil && s.pending == nil {
		delete(w.watches, id)
	}
}

// reviewTold forgets the need that the user was told of, unless it is still open or may reappear.
func (w *watcher) reviewTold(id string, s *watch, row, before *live.Row) {
	now := session.Now()
	switch {
	case s.told.open(row):
		s.keepUntil = 0
	case row != nil && row.Status == session.Unknown && !row.Dismissed:
		if s.keepUntil <= now {
			s.keepUntil = 0
		}
	case row == nil && before != nil && s.told.Need == needsAnswer:
		s.keepUntil = now.Add(reappearTime)
	case needOf(row) == "" && now < s.keepUntil:
	default:
		told := s.told
		s.told, s.keepUntil = nil, 0
		w.save(id, nil)
		w.release(told, id, before, s.restored)
	}
}

// shownAsk returns the ask of row that the user has not been told of.
func (s *watch) shownAsk(row *live.Row) *session.Ask {
	if s.told != nil {
		if ask := s.told.newAsk(row); ask != nil {
			return ask
		}
	}
	return row.Ask
}

// whyDropped says why a need that ended in its grace period was not sent.
func whyDropped(pending *mark, row *live.Row) string {
	switch {
	case row != nil && row.SnoozedUntil != 0:
		return "it was snoozed within the grace period"
	case pending.Need == needsClosing:
		return isDialog
	case pending.Need == needsCheck:
		return "it moved on within the grace period"
	case pending.Need == needsLook:
		return "the result was seen within the grace period"
	case row == nil || row.Status == session.Unknown || row.Outcome.MidTurn():
		return "the session ended or fell silent within the grace period"
	default:
		return "it was answered within the grace period"
	}
}
