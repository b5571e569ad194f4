package store

import (
	"context"

	"whowaits/internal/session"
)

// A transaction of an import stops at either of these, so that daemons get their turn.
const (
	importBytes = 4 << 20
	importItems = 64
)

// Imported counts the sessions of an archive by what became of them.
type Imported struct {
	Total   int
	Copied  int // the store lacked them, or had less of them
	Present int
	KeptOut int // deleted, or against this machine's settings
}

// Import copies in the SQLite archive at path, as this machine's, and writes nothing to
// it. Each session comes whole or not at all, and a later call brings only what is
// still missing. progress hears the counts after each commit.
func (s *Store) Import(ctx context.Context, path string, progress func(Imported)) (Imported, error) {
	im := importer{ctx: ctx, to: s, progress: progress}
	err := readArchive(ctx, path, s.machine, im.run)
	for err == nil && s.WordBacklog() > 0 {
		err = s.IndexWords(ctx)
	}
	return im.counts, failedTo("import "+path, err)
}

// importer is one run of Import.
type importer struct {
	ctx      context.Context
	from     *tx
	to       *Store
	counts   Imported
	progress func(Imported)
}

// run brings groups before their members, and files last, since a file that is on
// record is not read again.
func (im *importer) run(from *tx) error {
	im.from = from
	if _, err := from.format(); err != nil {
		return err
	}
	for _, step := range []func() error{im.tombstones, im.groups, im.mutes, im.gaps, im.sessions, im.partialSpans, im.files} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// inTurns calls bring for each item, a few to a transaction. bring reports a failure to that transaction.
func inTurns[T any](im *importer, items []T, bring func(*tx, T)) error {
	for len(items) > 0 {
		before, n := im.counts, 0
		err := im.to.write(im.ctx, func(t *tx) error {
			im.counts = before // the write may be tried again
			for n = 0; n < min(len(items), importItems) && t.queued < importBytes && t.err == nil && !t.turnIsOver(); n++ {
				bring(t, items[n])
			}
			return nil
		})
		if err != nil {
			im.counts = before
			return err
		}
		items = items[n:]
		if im.counts != before {
			im.progress(im.counts)
		}
		if err := im.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// noteImport records that this machine has brought a thing, and reports whether that is
// the first time. What the user has since undone is thus not brought again.
func (t *tx) noteImport(kind, id string) (first bool) {
	return t.exists(`INSERT INTO imported (key, last_entry) VALUES (?, 0) ON CONFLICT DO NOTHING RETURNING 1`, t.importKey(kind, id))
}

func (t *tx) importKey(kind, id string) int64 { return int64(session.KeyOf(kind, t.machine.ID, id)) }

func (im *importer) tombstones() error {
	type stone struct {
		tombstone
		id, labels string
	}
	var s stone
	all, err := collect(im.from, `SELECT id, cause, owner, folder, sighted, last_seen, filing FROM tombstones`, nil, &s,
		&s.id, (*string)(&s.cause), &s.owner, &s.folder, &s.sighted, (*int64)(&s.lastSeen), &s.labels)
	if err != nil {
		return err
	}
	return inTurns(im, all, func(t *tx, s stone) {
		first := t.noteImport(string(s.cause), s.id)
		switch {
		case !first:
		case !t.exists(`SELECT 1 FROM sessions WHERE id = ?`, s.id):
			t.addTombstone(s.id, s.tombstone, s.labels)
		case s.cause == causeDeleted:
			for r := range t.stored(s.id) {
				t.bury(r, s.tombstone)
			}
		}
	})
}

func (im *importer) groups() error {
	var g session.Group
	all, err := collect(im.from, `SELECT id, directory, name, color, position, created_at, updated_at FROM session_groups`, nil, &g,
		&g.ID, &g.Directory, &g.Name, &g.Color, &g.Order, &g.CreatedAt, &g.UpdatedAt)
	if err != nil {
		return err
	}
	return inTurns(im, all, func(t *tx, g session.Group) {
		first := t.noteImport("group", g.ID)
		if first {
			t.commit.Regrouped = append(t.commit.Regrouped, g.Directory)
			t.exec(`
				INSERT INTO session_groups (id, directory, name, color, position, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT DO NOTHING`, g.ID, g.Directory, g.Name, g.Color, g.Order, g.CreatedAt, g.UpdatedAt)
		}
	})
}

func (im *importer) mutes() error {
	all, err := selectAll[string](im.from, `SELECT directory FROM notify_mutes`)
	if err != nil {
		return err
	}
	return inTurns(im, all, func(t *tx, directory string) {
		first := t.noteImport("mute", directory)
		if first {
			t.exec(`INSERT INTO notify_mutes (directory) VALUES (?) ON CONFLICT DO NOTHING`, directory)
		}
	})
}

// files brings those that the store has no record of. Those that serve many sessions
// have no cursor there, and are read from the start when they next change.
func (im *importer) files() error {
	all, err := im.from.files()
	if err != nil {
		return err
	}
	return inTurns(im, all, func(t *tx, f File) {
		if !t.exists(`SELECT 1 FROM files WHERE machine = ? AND path = ?`, t.machine.ID, []byte(f.Path)) {
			t.saveFile(&f)
		}
	})
}
