package store

import (
	"cmp"
	"context"
	"slices"

	"whowaits/internal/session"
)

// Digest is what the timeline and the gaps hold of a stretch of time.
type Digest struct {
	// Endings has, newest first, each session's last result or loss in mid-turn. One that
	// was found after a gap has the watched part of its last span in From and PrevMS.
	Endings []session.Transition
	// WaitedMS sums the watched parts within the stretch of the Waits that have ended, less sleeps.
	// Unknown counts those among them of whose length nothing is known.
	WaitedMS       int64
	Waits, Unknown int
	// AtLeast says that there may have been more waiting, while a daemon was down.
	AtLeast bool
}

// Digest sums up the time between two moments, with at most limit endings.
func (s *Store) Digest(ctx context.Context, since, until session.Time, limit int) (Digest, error) {
	return get(ctx, s, "sum up the timeline", func(t *tx) (d Digest, err error) {
		t.sumWaits(&d, since, until)
		d.Endings, err = t.endings(since, until, limit)
		return d, err
	})
}

func (t *tx) sumWaits(d *Digest, since, until session.Time) {
	// The length of the part of a span from began to ended that lies within the stretch.
	const within = `COALESCE(SUM(CASE WHEN ended > ? THEN ? ELSE ended END - CASE WHEN began < ? THEN ? ELSE began END), 0)`
	args := []any{until, until, since, since, since, until}
	t.scan(`
		SELECT `+within+`, COUNT(*), COUNT(*) - COUNT(began)
		FROM (SELECT ts - prev_ms AS began, ts AS ended FROM timeline WHERE ts >= ? AND from_status = 'blocked') waits
		WHERE began IS NULL OR began <= ?`, args, &d.WaitedMS, &d.Waits, &d.Unknown)
	var ms int64
	var partial, cut int
	t.scan(`
		SELECT `+within+`, COUNT(*), COALESCE(SUM(p.cut), 0)
		FROM partial_spans p JOIN sessions s ON s.id = p.session_id WHERE p.ended >= ? AND p.began <= ? AND p.status = 'blocked'`,
		args, &ms, &partial, &cut)
	// Those that were not cut have an entry, which gives no length.
	d.WaitedMS, d.Waits, d.Unknown = d.WaitedMS+ms, d.Waits+cut, max(d.Unknown-(partial-cut), 0)
	// Agents sleep with their machine, so a sleep is no waiting, and hides none.
	d.WaitedMS -= t.waitedAsleep(since, until)
	d.AtLeast = partial > 0 || t.exists(`SELECT 1 FROM gaps WHERE ended > ? AND began <= ? AND cause <> ? LIMIT 1`, since, until, session.GapAsleep)
}

// waitedAsleep returns how many ms of the waits between two moments their machines slept through.
func (t *tx) waitedAsleep(since, until session.Time) (ms int64) {
	var machine string
	var p period
	sleeps := map[string][]period{}
	t.fail(t.each(`SELECT machine, began, ended FROM gaps WHERE ended > ? AND began < ? AND cause = ? ORDER BY began`,
		[]any{since, until, session.GapAsleep}, []any{&machine, &p.began, &p.ended}, func() error {
			sleeps[machine] = append(sleeps[machine], p)
			return nil
		}))
	if len(sleeps) == 0 {
		return 0
	}
	shortest := session.ShortestSleep.Milliseconds()
	t.fail(t.each(`
		SELECT machine, ts - prev_ms, ts FROM timeline WHERE ts >= ? AND from_status = 'blocked' AND prev_ms >= ?
		UNION ALL SELECT p.machine, p.began, p.ended FROM partial_spans p JOIN sessions s ON s.id = p.session_id
		WHERE p.ended >= ? AND p.status = 'blocked' AND p.ended - p.began >= ?`,
		[]any{since, shortest, since, shortest}, []any{&machine, &p.began, &p.ended}, func() error {
			ms += period{max(p.began, since), min(p.ended, until)}.asleepMS(sleeps[machine])
			return nil
		}))
	return ms
}

func (t *tx) endings(since, until session.Time, limit int) ([]session.Transition, error) {
	// A loss in mid-turn that an earlier whowaits stored has no outcome.
	all, err := t.entries(conditions{}.and(`e.id IN (
		SELECT MAX(id) FROM timeline
		WHERE ts >= ? AND ts <= ? AND (to_status = 'done' OR outcome = ?
			OR to_status = 'gone' AND outcome = '' AND from_status IN ('working', 'blocked') AND prev_reason <> 'dialog')
		GROUP BY session_id)`, since, until, session.Vanished), limit)
	if err != nil {
		return nil, err
	}
	found, err := t.partialSpans(conditions{}.and(`p.result_at >= ? AND p.ended <= ? AND p.outcome <> ''`, since, until), limit)
	if err != nil {
		return nil, err
	}
	for _, p := range found {
		all = append(all, session.Transition{
			At: p.ResultAt, SessionID: p.SessionID, Machine: p.Machine, Client: p.Client, Title: p.Title, Directory: p.Directory,
			From: p.Status, To: session.Done, PrevMS: new(int64(p.Ended - p.Began)), Outcome: p.Outcome,
		})
	}
	for i := range all {
		if e := &all[i]; e.To == session.Gone && e.Outcome == "" {
			e.Outcome = session.Vanished
		}
	}
	if err := t.correctLosses(all); err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b session.Transition) int { return cmp.Compare(b.At, a.At) })
	met := map[string]bool{}
	all = slices.DeleteFunc(all, func(e session.Transition) bool {
		if e.Outcome == session.Cancelled {
			return true
		}
		older := met[e.SessionID]
		met[e.SessionID] = true
		return older
	})
	return all[:min(len(all), limit)], nil
}

// correctLosses gives a turn that seemed lost the outcome that its transcript told late.
func (t *tx) correctLosses(endings []session.Transition) error {
	var ids []string
	for i := range endings {
		if endings[i].Outcome.MidTurn() {
			ids = append(ids, endings[i].SessionID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	var id string
	var closed session.Time
	var outcome session.Outcome
	list, args := listOf(ids)
	return t.each(`SELECT id, turn_closed, outcome FROM sessions WHERE outcome <> '' AND result_at > turn_floor AND id IN `+list, args,
		[]any{&id, &closed, &outcome}, func() error {
			for i := range endings {
				if e := &endings[i]; e.SessionID == id && e.At == closed && e.Outcome.MidTurn() {
					e.Outcome = outcome
				}
			}
			return nil
		})
}
