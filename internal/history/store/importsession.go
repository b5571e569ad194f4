package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"whowaits/internal/session"
)

func (im *importer) sessions() error {
	// The timeline and the figures outlive some sessions, such as a placeholder.
	var id string
	ids, err := collect(im.from, `
		SELECT id FROM sessions UNION SELECT session_id FROM session_stats
		UNION SELECT session_id FROM timeline UNION SELECT session_id FROM acts`, nil, &id, &id)
	if err != nil {
		return err
	}
	if _, err := im.from.one(`SELECT COUNT(*) FROM sessions WHERE listed = 1`, nil, &im.counts.Total); err != nil {
		return err
	}
	return inTurns(im, ids, func(in *ingestion, id string) error {
		if err := im.session(in, id); err != nil {
			return fmt.Errorf("session %s: %w", id, err)
		}
		return nil
	})
}

func (im *importer) session(in *ingestion, id string) error {
	theirs, err := im.from.row(id)
	if errors.Is(err, session.ErrNotFound) {
		theirs = &row{}
	} else if err != nil {
		return err
	}
	count := func(n *int) {
		if theirs.Listed() {
			*n++
		}
	}
	if out, err := in.deleted(id); out || err != nil {
		count(&im.counts.KeptOut)
		return err
	}
	first, err := in.noteImport("session", id)
	if err != nil {
		return err
	}
	if theirs.key != 0 {
		copied, err := im.record(in, theirs, first)
		if err != nil {
			return err
		}
		if copied {
			count(&im.counts.Copied)
		} else {
			count(&im.counts.Present)
		}
	}
	if err := im.timeline(in, id, first); err != nil {
		return err
	}
	return copyRows(im.from, in.tx, `acts`, actColumns, `session_id = ?`, id)
}

// record merges an archive's session into the store, and reports whether its
// conversation came too: the longer of two copies is the one that is kept.
func (im *importer) record(in *ingestion, theirs *row, first bool) (copied bool, err error) {
	r, err := in.rowOrNew(theirs.ID)
	if err != nil {
		return false, err
	}
	ours := r.Record
	copied = r.key == 0 || theirs.Messages > r.Messages && (r.Messages == 0 || r.Provisional || !theirs.Provisional)
	if copied {
		if r.key != 0 {
			if err := in.erase(r); err != nil {
				return false, err
			}
		}
		r.Record, r.unsettled = theirs.Record, theirs.unsettled
		r.Machine, r.LastSeen = ours.Machine, max(r.LastSeen, ours.LastSeen)
	}
	if copied || first {
		r.FirstSeen = min(theirs.FirstSeen, ours.FirstSeen)
		r.Attention.SeenAt = max(theirs.Attention.SeenAt, ours.Attention.SeenAt)
		r.Name, r.HostedBy = cmp.Or(ours.Name, theirs.Name), cmp.Or(ours.HostedBy, theirs.HostedBy)
		r.SourceType, r.SourceID = cmp.Or(ours.SourceType, theirs.SourceType), cmp.Or(ours.SourceID, theirs.SourceID)
	}
	r.Labels = ours.Labels
	if first {
		r.Labels = mergeLabels(ours.Labels, theirs.Labels)
	}
	if err := in.clearLostGroup(r); err != nil || !copied && r.Session == ours.Session && r.Attention == ours.Attention {
		return false, err
	}
	if err := in.absorb(r, copied && r.Messages > 0); err != nil {
		return false, err
	}
	if err := in.save(r); err != nil || !copied {
		return false, err
	}
	return true, im.conversation(in, theirs, r)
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
func (im *importer) conversation(in *ingestion, theirs, r *row) error {
	whole, err := im.from.whole(theirs, 0)
	if err != nil {
		return err
	}
	if err := in.appendMessages(r.key, 0, whole.Said); err != nil {
		return err
	}
	if err := copyRows(im.from, in.tx, `calls`, `session, seq, call_key, result_seq`, `session = ?`, theirs.key, r.key); err != nil {
		return err
	}
	if shared, err := in.addAnchors(r.key, whole.Anchors); err != nil {
		return err
	} else if shared {
		in.unsettled = append(in.unsettled, r.key)
	}
	if err := im.figures(in, r.ID, true); err != nil {
		return err
	}
	cursor, err := im.from.cursor(r.ID)
	if err != nil || cursor.Path == "" || cursor.Elsewhere {
		return err
	}
	return in.saveCursor(&cursor, true)
}

// figures adds to a session's figures those of its messages, or else those of its spans.
func (im *importer) figures(in *ingestion, id string, ofMessages bool) error {
	days, err := im.from.dayTotalsOf(id, 0, math.MaxInt32)
	if err != nil {
		return err
	}
	for _, a := range days {
		cells := slices.DeleteFunc(a.totals, func(c cell) bool { return c.measure.fromMessages() != ofMessages })
		if err := in.addFigures(id, a.scope, cells); err != nil {
			return err
		}
	}
	return nil
}

// timeline brings the entries that follow those of the last import. The first import
// takes the figures of the spans as they are, since they outlive pruned entries.
func (im *importer) timeline(in *ingestion, id string, first bool) error {
	key := in.importKey("session", id)
	var since session.Time
	var err error
	if first {
		err = im.figures(in, id, false)
	} else {
		_, err = in.one(`SELECT last_entry FROM imported WHERE key = ?`, []any{key}, &since)
	}
	if err != nil {
		return err
	}
	ends, err := im.from.spanEnds(id, since, math.MaxInt64)
	if err != nil || len(ends) == 0 {
		return err
	}
	latest := since
	for _, end := range ends {
		latest = max(latest, end.at)
		if !first {
			if err := in.countSpan(&end); err != nil {
				return err
			}
		}
	}
	if err := copyRows(im.from, in.tx, `timeline`, `machine, `+entryColumns,
		fmt.Sprintf(`session_id = ? AND ts > %d ORDER BY id`, since), id, in.machine.ID); err != nil {
		return err
	}
	return in.exec(`UPDATE imported SET last_entry = ? WHERE key = ?`, latest, key)
}
