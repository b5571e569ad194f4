package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"whowaits/internal/session"
)

func (im *importer) sessions() error {
	// The timeline and the figures outlive some sessions, such as a placeholder.
	ids, err := selectAll[string](im.from, `
		SELECT id FROM sessions UNION SELECT session_id FROM session_stats
		UNION SELECT session_id FROM timeline UNION SELECT session_id FROM acts`)
	if err != nil {
		return err
	}
	if _, err := im.from.one(`SELECT COUNT(*) FROM sessions WHERE listed = 1`, nil, &im.counts.Total); err != nil {
		return err
	}
	return inTurns(im, ids, func(t *tx, id string) {
		err := im.session(t, id)
		t.err = failedTo("session "+id, cmp.Or(t.err, err))
	})
}

func (im *importer) session(t *tx, id string) error {
	theirs, err := im.from.rowOrBlank(id)
	if err != nil {
		return err
	}
	count := func(n *int) {
		if theirs.Listed() {
			*n++
		}
	}
	if t.deleted(id) {
		count(&im.counts.KeptOut)
		return nil
	}
	first := t.noteImport("session", id)
	if theirs.key != 0 {
		copied, err := im.record(t, theirs, first)
		if err != nil {
			return err
		}
		if copied {
			count(&im.counts.Copied)
		} else {
			count(&im.counts.Present)
		}
	}
	copyRows(im.from, t, `acts`, actColumns, `session_id = ?`, id)
	if first { // or else they may have been sent since
		copyRows(im.from, t, `prompts`, promptColumns, `session_id = ?`, id)
	}
	return im.timeline(t, id, first)
}

// record merges an archive's session into the store, and reports whether its
// conversation came too: the longer of two copies is the one that is kept.
func (im *importer) record(t *tx, theirs *row, first bool) (copied bool, err error) {
	r, err := t.rowOrNew(theirs.ID)
	if err != nil {
		return false, err
	}
	ours := r.Record
	copied = r.key == 0 || theirs.Messages > r.Messages && (r.Messages == 0 || r.Provisional || !theirs.Provisional)
	if copied {
		t.erase(r)
		r.Record, r.unsettled = theirs.Record, theirs.unsettled
		r.Machine, r.LastSeen = ours.Machine, max(r.LastSeen, ours.LastSeen)
	}
	if copied || first {
		mergeOrigin(&r.Session, &ours.Session, &theirs.Session)
		r.Attention.SeenAt = max(theirs.Attention.SeenAt, ours.Attention.SeenAt)
	}
	r.Labels = ours.Labels
	if first {
		r.Labels = mergeLabels(ours.Labels, theirs.Labels)
	}
	t.clearLostGroup(r)
	if !copied && r.Session == ours.Session && r.Attention == ours.Attention {
		return false, nil
	}
	t.absorb(r, copied && r.Messages > 0)
	t.save(r)
	if !copied {
		return false, nil
	}
	return true, im.conversation(t, theirs, r)
}

// mergeLabels fills in from b what a leaves open.
func mergeLabels(a, b session.Labels) session.Labels {
	if a.GroupID == "" && a.Color == "" {
		a.GroupID, a.Color = b.GroupID, b.Color
	}
	a.UserName, a.PinnedAt = cmp.Or(a.UserName, b.UserName), cmp.Or(a.PinnedAt, b.PinnedAt)
	a.LabelledAt, a.Archived = max(a.LabelledAt, b.LabelledAt), a.Archived || b.Archived
	return a
}

// conversation gives r, which has no messages stored, all that theirs has of them.
func (im *importer) conversation(t *tx, theirs, r *row) error {
	whole, err := im.from.whole(theirs, 0)
	if err != nil {
		return err
	}
	t.appendMessages(r.key, 0, whole.Said)
	t.indexCalls(r, 0, whole.Said)
	shared := t.addAnchors(r.key, whole.Anchors)
	if shared {
		t.unsettled = append(t.unsettled, r.key)
	}
	im.figures(t, r.ID, true)
	cursor, err := im.from.cursor(r.ID)
	if err != nil || cursor.Path == "" || cursor.Elsewhere {
		return err
	}
	t.saveCursor(&cursor, true)
	return nil
}

// figures adds to a session's figures those of its messages, or else those of its spans.
func (im *importer) figures(t *tx, id string, ofMessages bool) {
	days, err := im.from.dayTotalsOf(id, 0, math.MaxInt32)
	t.fail(err)
	for _, a := range days {
		cells := slices.DeleteFunc(a.totals, func(c cell) bool { return c.measure.fromMessages() != ofMessages })
		t.addFigures(id, a.scope, cells)
	}
}

// timeline brings the entries that follow those of the last import. The first import
// takes the figures of the spans as they are, since they outlive pruned entries.
func (im *importer) timeline(t *tx, id string, first bool) error {
	key := t.importKey("session", id)
	var since session.Time
	if first {
		im.figures(t, id, false)
	} else {
		t.scan(`SELECT last_entry FROM imported WHERE key = ?`, []any{key}, &since)
	}
	ends, err := im.from.spanEnds(id, since, math.MaxInt64)
	if err != nil || len(ends) == 0 {
		return err
	}
	latest := since
	for _, end := range ends {
		latest = max(latest, end.at)
		if !first {
			t.countSpan(&end)
		}
	}
	copyRows(im.from, t, `timeline`, `machine, `+entryColumns,
		fmt.Sprintf(`session_id = ? AND ts > %d ORDER BY id`, since), id, t.machine.ID)
	t.exec(`UPDATE imported SET last_entry = ? WHERE key = ?`, latest, key)
	return nil
}
