package store

import (
	"context"
	"errors"
	"fmt"
	"os"

	"whowaits/internal/history/originals"
	"whowaits/internal/session"
)

// Remains is what an SQLite archive is rebuilt from. Any of the files may be missing.
type Remains struct {
	Damaged, Snapshot string // paths
	Originals         originals.Folder
	Forgotten         *Forgotten
}

// Rebuild makes a new SQLite archive at to, of whatever can be read of a damaged one and, for the
// rest, of its snapshot. It changes neither, and this process must not have them open. Every
// session is then read again, and those that have no messages yet get them from their originals.
func Rebuild(ctx context.Context, from Remains, to string, machine session.Machine) (losses Losses, err error) {
	s, err := Open(ctx, to, machine)
	if err != nil {
		return losses, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	s.WriteDownIn(from.Forgotten)
	if err := s.Reconcile(ctx); err != nil {
		return losses, err
	}
	lostLog, err := logDamaged(from.Damaged)
	if err != nil {
		return losses, err
	}
	damaged, err := OpenDamaged(ctx, from.Damaged, to+".damaged", s.reader.db)
	if err != nil {
		return losses, err
	}
	defer func() { _ = damaged.Close() }()
	snapshot, err := OpenDamaged(ctx, from.Snapshot, to+".snapshot", s.reader.db)
	if err != nil {
		return losses, err
	}
	defer func() { _ = snapshot.Close() }()
	if err := refuseNewer(max(damaged.format(), snapshot.format())); err != nil {
		return losses, err
	}

	b := rebuilding{Store: s, kept: from.Originals, damaged: merger{from: damaged, skips: func(*plainTable) bool { return false }}}
	b.snapshot = merger{from: snapshot, skips: func(table *plainTable) bool {
		// A row that a whole table lacks was removed after the snapshot.
		return table.ofDamagedOnly || damaged.Whole(table.name) && !lostLog
	}}
	if err := b.run(ctx); err != nil {
		return losses, fmt.Errorf("rebuild the database: %w", err)
	}
	if info, err := os.Stat(from.Snapshot); err == nil && snapshot.Whole("sessions") && snapshot.format() > 0 {
		b.SnapshotAt = info.ModTime()
	}
	b.noteKinds(lostLog)
	return b.Losses, nil
}

// rebuilding is one run of Rebuild.
type rebuilding struct {
	*Store
	Losses
	kept              originals.Folder
	damaged, snapshot merger
}

func (b *rebuilding) run(ctx context.Context) error {
	for _, step := range []func(*tx) error{b.damaged.run, b.snapshot.run, b.tidy} {
		if err := b.write(ctx, step); err != nil {
			return err
		}
	}
	return b.conversations(ctx)
}

// formatOne reports whether the damaged file is from before there were originals.
func (b *rebuilding) formatOne() bool {
	return b.damaged.from.has("cursors", "edges")
}

func (b *rebuilding) tidy(t *tx) error {
	if b.formatOne() && b.damaged.from.Whole("devices") { // as its migration would have
		t.exec(`INSERT INTO census SELECT ?, COALESCE(group_concat(id, ' '), '') FROM devices`, session.Now())
	}
	// A group may have come from the snapshot only after its members.
	for _, theirs := range b.damaged.rows {
		if theirs.GroupID == "" {
			continue
		}
		r, err := t.row(theirs.ID)
		if err != nil {
			return err
		}
		r.GroupID = theirs.GroupID
		t.clearLostGroup(r)
		t.save(r)
	}
	t.exec(`UPDATE files SET size = 0, changed = 0`)
	return nil
}

func (b *rebuilding) noteKinds(lostLog bool) {
	damaged := b.damaged.from
	for _, table := range append([]plainTable{{name: "sessions", holds: "names and labels"}, {name: "session_stats", holds: "the figures of time spent"}}, plainTables...) {
		if table.holds != "" && (lostLog || !damaged.Whole(table.name)) {
			b.Kinds = append(b.Kinds, table.holds)
		}
	}
	// With a snapshot, each session that has no original is known by name.
	b.Unaccounted = b.SnapshotAt.IsZero() && (lostLog || !damaged.Whole("sessions"))
	b.ReadError = damaged.failure
}
