package store

import (
	"context"

	"whowaits/internal/session"
)

const entryColumns = `ts, session_id, client, title, directory, from_status, to_status, prev_ms,
	reason, outcome, detail, pane, workspace, prev_reason, prev_command`

// AppendTimeline stores entries and counts the spans that they end, except those of
// deleted sessions.
func (s *Store) AppendTimeline(ctx context.Context, entries []session.Transition) error {
	err := s.writeIfRoom(ctx, func(t *tx) error {
		for _, e := range entries {
			if t.deleted(e.SessionID) {
				continue
			}
			end := spanEnd{e.SessionID, scope{e.Client, e.Directory}, e.At, e.From, e.PrevMS, e.PrevAbout.Reason, ""}
			if end.reason == session.Permission {
				end.command = commandOf(e.PrevAbout)
			}
			t.countSpan(&end)
			t.exec(`
				INSERT INTO timeline (machine, `+entryColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				e.Machine.ID, e.At, e.SessionID, e.Client, e.Title, e.Directory, e.From, e.To, e.PrevMS,
				e.Reason, e.Outcome, e.Detail, e.Pane, e.Workspace, end.reason, end.command)
		}
		return nil
	})
	return failedTo("store timeline entries", err)
}

// Timeline returns entries, newest first, each under its session's present title.
func (s *Store) Timeline(ctx context.Context, f session.TimelineFilter) ([]session.Transition, error) {
	matching := conditions{}.and(`e.ts >= ?`, f.Since)
	if f.SessionID != "" {
		matching = matching.and(`e.session_id = ?`, f.SessionID)
	}
	if f.BeforeID != 0 {
		matching = matching.and(`(e.ts, e.id) < (?, ?)`, f.BeforeAt, f.BeforeID)
	}
	return get(ctx, s, "read the timeline", func(t *tx) (entries []session.Transition, err error) {
		machines, err := t.machinesNamed(f.Machine)
		if err == nil {
			entries, err = t.entries(machines.narrow(matching, `e.machine`), f.Limit)
		}
		return entries, err
	})
}

func (t *tx) entries(matching conditions, limit int) ([]session.Transition, error) {
	var e session.Transition
	return collect(t, `
		SELECT e.id, e.ts, e.session_id, e.machine, COALESCE(m.name, ''), e.client,
			COALESCE(NULLIF(`+displayTitle+`, ''), e.title),
			e.directory, e.from_status, e.to_status, e.prev_ms, e.reason, e.outcome, e.detail, e.pane, e.workspace
		FROM timeline e LEFT JOIN machines m ON m.id = e.machine LEFT JOIN sessions s ON s.id = e.session_id`+
		matching.where()+` ORDER BY e.ts DESC, e.id DESC LIMIT ?`, append(matching.args, limit), &e,
		&e.ID, &e.At, &e.SessionID, &e.Machine.ID, &e.Machine.Name, &e.Client, &e.Title,
		&e.Directory, &e.From, &e.To, &e.PrevMS, &e.Reason, &e.Outcome, &e.Detail, &e.Pane, &e.Workspace)
}

// PruneTimeline deletes this machine's entries, gaps and partial spans from before a
// moment. The totals that they gave stay.
func (s *Store) PruneTimeline(ctx context.Context, before session.Time) error {
	return s.change(ctx, "prune the timeline", func(t *tx) error {
		t.exec(`DELETE FROM timeline WHERE ts < ? AND machine = ?`, before, t.machine.ID)
		t.exec(`DELETE FROM gaps WHERE ended < ? AND machine = ?`, before, t.machine.ID)
		t.exec(`DELETE FROM partial_spans WHERE ended < ? AND result_at < ? AND machine = ?`, before, before, t.machine.ID)
		t.dropStrayPartialSpans()
		return nil
	})
}
