package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"whowaits/internal/session"
)

// merger adds to an SQLite store what a Source has that the originals cannot give again. What
// the store has already stays. A session comes with no messages, and its originals then fill it.
type merger struct {
	from *Source
	// skips says which tables to leave out, and known, unless nil, takes a session that the store has too.
	skips func(*plainTable) bool
	known func(ours, theirs *row)

	rows    map[int64]*row    // the source's sessions, by their keys there
	figures map[string]totals // what their messages gave, by id
}

func (m *merger) run(t *tx) error {
	if err := m.tables(t, true); err != nil {
		return err
	}
	if !m.skips(&plainTable{name: "sessions"}) {
		if err := m.sessions(t); err != nil {
			return err
		}
	}
	if err := m.tables(t, false); err != nil || m.skips(&plainTable{name: "session_stats"}) {
		return err
	}
	return m.timeSpent(t)
}

func (m *merger) tables(t *tx, beforeSessions bool) error {
	for i := range plainTables {
		table := &plainTables[i]
		if table.beforeSessions != beforeSessions || m.skips(table) || table.name == "push_subscriptions" && !m.sharesPushKey(t) {
			continue
		}
		if err := t.copyTable(m.from, table); err != nil {
			return fmt.Errorf("copy %s: %w", table.name, err)
		}
	}
	return nil
}

// sharesPushKey reports whether the source's subscriptions are bound to the store's key.
func (m *merger) sharesPushKey(t *tx) (same bool) {
	var key string
	_ = m.from.Each("push_key", `public_key`, []any{&key}, func() error {
		same = t.exists(`SELECT 1 FROM push_key WHERE public_key = ?`, key)
		return nil
	})
	return same
}

func (m *merger) sessions(t *tx) error {
	m.rows = map[int64]*row{}
	var read row
	return m.from.Each("sessions", rowColumns+`, key`, append(read.fields(), &read.key), func() error {
		theirs := read
		theirs.ID, theirs.Machine = session.Clean(read.ID), t.machine
		if json.Unmarshal([]byte(theirs.turnJSON), &theirs.Turn) != nil {
			theirs.Turn = session.Turn{}
		}
		r, err := t.rowOrNew(theirs.ID)
		switch {
		case errors.Is(err, errDeleted):
			if t.tombstone(theirs.ID).cause == causeDeleted { // the source still has it, so a Scrub must follow
				t.commit.Destroyed = append(t.commit.Destroyed, theirs.ID)
			}
			return nil
		case err != nil || theirs.ID == "":
			return err
		case r.key == 0:
			r.Record = theirs.Record
			r.ForgetMessages()
		case m.known != nil:
			m.known(r, &theirs)
		}
		m.rows[theirs.key] = &theirs
		t.clearLostGroup(r)
		if r.key == 0 || r.Session != r.saved {
			t.save(r)
		}
		return t.err
	})
}

// timeSpent raises each figure of time to the source's. A span that both have thus counts once.
func (m *merger) timeSpent(t *tx) error {
	m.figures = map[string]totals{}
	var id string
	var day int64
	var at scope
	var packed []byte
	met := map[[2]any]bool{}
	return m.from.Each("session_stats", `session_id, day, client, directory, sheet`, []any{&id, &day, &at.client, &at.directory, &packed}, func() error {
		theirs, err := unpackTotals(day, packed)
		if err != nil || day < 0 || day > 1<<20 {
			m.from.partial["session_stats"] = true
			return nil //nolint:nilerr // the row is left out
		}
		if t.deleted(id) || met[[2]any{id, day}] {
			return t.err
		}
		met[[2]any{id, day}] = true
		more := theirs.timeOnly()
		m.figures[id] = append(m.figures[id], slices.DeleteFunc(theirs, func(c cell) bool { return !c.measure.fromMessages() })...)
		ours, err := t.dayTotalsOf(id, day, day)
		if err != nil || len(more) == 0 {
			return err
		}
		if a := ours[day]; a != nil {
			more = more.beyond(a.totals)
		}
		t.addFigures(id, at, more)
		return nil
	})
}

// beyond returns by how much each figure of s exceeds other's.
func (s totals) beyond(other totals) totals {
	more := slices.Clone(s).minus(other).summed()
	for i := range more {
		for j, figure := range more[i].figures {
			more[i].figures[j] = max(figure, 0)
		}
	}
	return more
}

// Merge adds all that a backup has besides conversations, in one transaction. Both are SQLite
// stores. A session that this machine's settings keep out is let in, for Keep to judge again.
func (s *Store) Merge(ctx context.Context, backup *Store) error {
	from, err := OpenSource(ctx, backup.database.name)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	var ours, theirs lineage
	if err := errors.Join(s.read(ctx, ours.read), backup.read(ctx, theirs.read)); err != nil {
		return err
	}
	// If the backup is of this very database, whatever the user has undone since stays undone.
	ancestor := ours.birth == theirs.birth && ours.latest >= theirs.latest && s.machine.ID == backup.machine.ID
	m := merger{
		from:  from,
		skips: func(table *plainTable) bool { return table.ofDamagedOnly || table.ofChoices && ancestor },
		known: func(ours, theirs *row) {
			if !ancestor || ours.FirstSeen != theirs.FirstSeen {
				fillIn(&ours.Session, &theirs.Session)
			}
		},
	}
	return s.change(ctx, "merge the backup", func(t *tx) error {
		if err := errors.Join(s.makeWayFor(t, backup, from), m.run(t)); err != nil {
			return err
		}
		return from.failure
	})
}

func (s *Store) makeWayFor(t *tx, backup *Store, from *Source) error {
	var id string
	var pairedAt session.Time
	return errors.Join(
		from.Each("sessions", `id`, []any{&id}, func() error {
			t.lift(`id = ?`, id)
			return t.err
		}),
		// A key to which nothing is bound is worth less than the backup's.
		from.Each("push_subscriptions", `device_id`, []any{&id}, func() error {
			t.exec(`DELETE FROM push_key WHERE NOT EXISTS (SELECT 1 FROM push_subscriptions)`)
			return nil
		}),
		from.Each("devices", `id, created_at`, []any{&id, &pairedAt}, func() error {
			if backup.machine.ID == s.machine.ID {
				return nil
			}
			return s.exempt(id, pairedAt)
		}))
}

// fillIn gives ours what it leaves open, and theirs does not.
func fillIn(ours, theirs *session.Session) {
	labels := theirs.Labels
	if ours.LabelledAt != 0 { // to have no pin and no group was a choice
		labels = session.Labels{UserName: theirs.UserName, Archived: theirs.Archived, LabelledAt: ours.LabelledAt}
	}
	ours.Labels = mergeLabels(ours.Labels, labels)
	mergeOrigin(ours, ours, theirs)
}

// mergeOrigin gives s the place, the name and the origin that a has or, where it has none, b.
func mergeOrigin(s, a, b *session.Session) {
	switch {
	case a.Directory != b.Directory:
	case a.FirstSeen <= b.FirstSeen: // the folder may have changed since
		s.Place = cmp.Or(a.Place, b.Place)
	default:
		s.Place = cmp.Or(b.Place, a.Place)
	}
	s.FirstSeen = min(a.FirstSeen, b.FirstSeen)
	s.Name, s.HostedBy = cmp.Or(a.Name, b.Name), cmp.Or(a.HostedBy, b.HostedBy)
	s.SourceType, s.SourceID = cmp.Or(a.SourceType, b.SourceType), cmp.Or(a.SourceID, b.SourceID)
}

// lineage says when an SQLite database was made, and how late it is known to have been written.
type lineage struct {
	birth  string
	latest session.Time
}

func (l *lineage) read(t *tx) error {
	_, err := t.one(`SELECT (SELECT CAST(tstamp AS TEXT) FROM goose_db_version WHERE version_id = 1), COALESCE(MAX(at), 0) FROM (
		SELECT MAX(ts) AS at FROM timeline UNION ALL SELECT MAX(first_seen) FROM sessions UNION ALL SELECT MAX(MAX(created_at, used_at)) FROM devices)`,
		nil, &l.birth, &l.latest)
	return err
}
