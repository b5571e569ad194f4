package store

import (
	"context"

	"whowaits/internal/session"
)

const (
	gapColumns     = `machine, began, ended, cause`
	partialColumns = `machine, session_id, status, reason, began, ended, cut, outcome, result_at`
)

// AddUnwatched stores this machine's gaps and partial spans, less those that it has, and
// counts the spans that no entry will end.
func (s *Store) AddUnwatched(ctx context.Context, u session.Unwatched) error {
	err := s.writeIfRoom(ctx, func(t *tx) error {
		for _, g := range u.Gaps {
			t.exec(`INSERT INTO gaps (`+gapColumns+`) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, t.machine.ID, g.Began, g.Ended, g.Cause)
		}
		for _, p := range u.Spans {
			if !t.exists(`SELECT 1 FROM sessions WHERE id = ?`, p.SessionID) || t.deleted(p.SessionID) {
				continue
			}
			added := t.exists(`INSERT INTO partial_spans (`+partialColumns+`) VALUES (`+marks(9)+`) ON CONFLICT DO NOTHING RETURNING 1`,
				[]any{t.machine.ID, p.SessionID, p.Status, p.Reason, p.Began, p.Ended, p.Cut, p.Outcome, p.ResultAt}...)
			if added && p.Cut && p.Ended > p.Began {
				t.countSpan(&spanEnd{sessionID: p.SessionID, at: p.Ended, status: p.Status, ms: new(int64(p.Ended - p.Began)), reason: p.Reason})
			}
		}
		return nil
	})
	return failedTo("store the gaps", err)
}

// PartialSpan is a session.PartialSpan with the present details of its session.
type PartialSpan struct {
	session.PartialSpan
	Machine                  session.Machine
	Client, Title, Directory string
}

// Unwatched is the gaps and the partial spans of a stretch of time, each newest first.
type Unwatched struct {
	Gaps  []session.Gap
	Spans []PartialSpan
}

// Unwatched returns up to f.Limit of each. With a session, the gaps are those that
// its machines had while it was known to run. f's cursor is ignored.
func (s *Store) Unwatched(ctx context.Context, f session.TimelineFilter) (Unwatched, error) {
	gaps := conditions{}.and(`g.ended >= ?`, f.Since)
	spans := conditions{}.and(`(p.ended >= ? OR p.result_at >= ?)`, f.Since, f.Since)
	if id := f.SessionID; id != "" {
		gaps = gaps.and(`EXISTS (SELECT 1 FROM partial_spans p WHERE p.session_id = ? AND p.machine = g.machine AND p.ended = g.began
			UNION ALL SELECT 1 WHERE (
				SELECT e.to_status FROM timeline e WHERE e.session_id = ? AND e.machine = g.machine AND e.ts <= g.began
				ORDER BY e.ts DESC, e.id DESC LIMIT 1) <> 'gone')`, id, id)
		spans = spans.and(`p.session_id = ?`, id)
	}
	return get(ctx, s, "read the gaps", func(t *tx) (u Unwatched, err error) {
		machines, err := t.machinesNamed(f.Machine)
		if err != nil {
			return u, err
		}
		var g session.Gap
		matching := machines.narrow(gaps, `g.machine`)
		u.Gaps, err = collect(t, `
			SELECT g.machine, COALESCE(m.name, ''), g.began, g.ended, g.cause FROM gaps g LEFT JOIN machines m ON m.id = g.machine`+
			matching.where()+` ORDER BY g.ended DESC, g.machine LIMIT ?`, append(matching.args, f.Limit), &g,
			&g.Machine.ID, &g.Machine.Name, &g.Began, &g.Ended, &g.Cause)
		if err == nil {
			u.Spans, err = t.partialSpans(machines.narrow(spans, `p.machine`), f.Limit)
		}
		return u, err
	})
}

// partialSpans leaves out those of hidden sessions, which keep their rows.
func (t *tx) partialSpans(matching conditions, limit int) ([]PartialSpan, error) {
	var p PartialSpan
	return collect(t, `
		SELECT p.session_id, p.status, p.reason, p.began, p.ended, p.cut, p.outcome, p.result_at,
			p.machine, COALESCE(m.name, ''), s.client, `+displayTitle+`, s.directory
		FROM partial_spans p JOIN sessions s ON s.id = p.session_id LEFT JOIN machines m ON m.id = p.machine`+
		matching.where()+` ORDER BY p.ended DESC, p.session_id LIMIT ?`, append(matching.args, limit), &p,
		&p.SessionID, &p.Status, &p.Reason, &p.Began, &p.Ended, &p.Cut, &p.Outcome, &p.ResultAt,
		&p.Machine.ID, &p.Machine.Name, &p.Client, &p.Title, &p.Directory)
}

// gaps brings an archive's gaps. They come before the spans, whose figures leave the sleeps out.
func (im *importer) gaps() error {
	return im.ifItHasGaps(func(t *tx) { copyRows(im.from, t, `gaps`, gapColumns, `ended > ?`, 0, t.machine.ID) })
}

// partialSpans brings those of the sessions that have come.
func (im *importer) partialSpans() error {
	return im.ifItHasGaps(func(t *tx) {
		copyRows(im.from, t, `partial_spans`, partialColumns, `ended > ?`, 0, t.machine.ID)
		t.dropStrayPartialSpans()
	})
}

func (im *importer) ifItHasGaps(write func(*tx)) error {
	if !im.from.exists(`SELECT 1 FROM sqlite_schema WHERE name = 'gaps'`) { // an earlier format has none
		return im.from.err
	}
	return im.to.write(im.ctx, func(t *tx) error {
		write(t)
		return nil
	})
}

// dropStrayPartialSpans deletes those whose session is neither stored nor hidden.
func (t *tx) dropStrayPartialSpans() {
	t.exec(`DELETE FROM partial_spans WHERE NOT EXISTS (SELECT 1 FROM sessions s WHERE s.id = session_id)
		AND NOT EXISTS (SELECT 1 FROM hidden h WHERE h.id = session_id)`)
}
