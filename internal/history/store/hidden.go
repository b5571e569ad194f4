package store

import (
	"context"
	"fmt"
	"time"

	"whowaits/internal/session"
)

// Grace is how long a session stays hidden before it is destroyed. A setting may be a mistake,
// and what it covers may be the only copy.
const Grace = 7 * 24 * time.Hour

// Hidden is a session that this machine's settings have taken out of the history.
type Hidden struct {
	ID, Client, Title, Directory string
	LastSeen, DestroyAt          session.Time
	// Folder is the excluded one that it is in, or empty if it has expired.
	Folder string
	// OnlyCopy says that it has no transcript to be read from again.
	OnlyCopy bool
}

// Hiding sums the hidden sessions of one excluded folder or, if Folder is empty, of the retention period.
type Hiding struct {
	Folder               string
	Sessions, OnlyCopies int
	DestroyAt            session.Time // of the first to go
}

// Setting returns the name of the setting that hides the sessions of Folder.
func Setting(folder string) string {
	if folder == "" {
		return "retention_days"
	}
	return "exclude"
}

const (
	// fromHidden leaves out the parts of a session that is hidden too.
	fromHidden = ` FROM hidden h JOIN tombstones x ON x.id = h.id AND x.machine = h.machine
		WHERE h.machine = ? AND h.listed = 1
			AND NOT EXISTS (SELECT 1 FROM hidden o WHERE o.id = x.owner AND o.machine = h.machine AND o.listed = 1)`
	// An agent may delete a transcript while its session is hidden.
	isOnlyCopy = `CASE WHEN h.only_copy = 0 AND EXISTS (SELECT 1 FROM files f WHERE f.stream = h.id) THEN 0 ELSE 1 END`

	forever = session.Time(1 << 62)
)

// Hidden returns the hidden sessions, less their parts, the most recent first.
func (s *Store) Hidden(ctx context.Context) ([]Hidden, error) { return s.hiddenUntil(ctx, forever) }

func (s *Store) hiddenUntil(ctx context.Context, due session.Time) ([]Hidden, error) {
	var h Hidden
	return getAll(ctx, s, "list the hidden sessions",
		`SELECT h.id, h.client, h.title, h.directory, h.last_seen, h.destroy_at, x.folder, `+isOnlyCopy+
			fromHidden+` AND h.destroy_at <= ? ORDER BY h.last_seen DESC, h.id`, []any{s.machine.ID, due}, &h,
		&h.ID, &h.Client, &h.Title, &h.Directory, (*int64)(&h.LastSeen), (*int64)(&h.DestroyAt), &h.Folder, &h.OnlyCopy)
}

// Hidings sums what Hidden returns, by folder.
func (s *Store) Hidings(ctx context.Context) ([]Hiding, error) {
	var h Hiding
	return getAll(ctx, s, "count the hidden sessions",
		`SELECT x.folder, COUNT(*), SUM(`+isOnlyCopy+`), MIN(h.destroy_at)`+fromHidden+` GROUP BY x.folder ORDER BY x.folder`,
		[]any{s.machine.ID}, &h, &h.Folder, &h.Sessions, &h.OnlyCopies, (*int64)(&h.DestroyAt))
}

// Prune destroys all that is hidden, and returns it as Hidden would have.
func (s *Store) Prune(ctx context.Context) ([]Hidden, error) { return s.destroyHidden(ctx, forever) }

// PruneDue is Prune for those whose time is up.
func (s *Store) PruneDue(ctx context.Context) ([]Hidden, error) {
	return s.destroyHidden(ctx, s.retention.surely())
}

func (s *Store) destroyHidden(ctx context.Context, due session.Time) ([]Hidden, error) {
	const atOnce = 256
	destroyed, err := s.hiddenUntil(ctx, due)
	for more := true; more && err == nil; {
		err = s.write(ctx, func(t *tx) (err error) {
			t.commit.Destroyed, err = selectAll[string](t, `
				DELETE FROM hidden WHERE machine = ? AND id IN (SELECT id FROM hidden WHERE machine = ? AND destroy_at <= ? LIMIT ?)
				RETURNING id`, t.machine.ID, t.machine.ID, due, atOnce)
			more = len(t.commit.Destroyed) == atOnce
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("destroy hidden sessions: %w", err)
	}
	return destroyed, nil
}

func onlyCopy(s *session.Session) bool { return s.SourceMissing || s.Provisional }

// hideOrDestroy comes before r is taken out of the tables.
func (t *tx) hideOrDestroy(r *row, ts tombstone) {
	switch {
	case ts.cause == causeDeleted:
		t.commit.Destroyed = append(t.commit.Destroyed, r.ID)
		t.deleteHidden(r.ID)
	case r.key == 0: // nothing is stored of it
	case ts.final:
		t.commit.Destroyed = append(t.commit.Destroyed, r.ID)
		t.exec(`DELETE FROM hidden WHERE id = ? AND machine = ?`, r.ID, t.machine.ID)
	default:
		t.postNow(r.ID)
		t.addHidden(&r.saved, t.stash(factTables, r), t.stash(conversationTables, r))
	}
}

// deleteHidden destroys what any machine hides of a session that the user has deleted, and of its parts.
func (t *tx) deleteHidden(id string) {
	t.exec(`DELETE FROM hidden WHERE id = ?`, id)
	parts, err := selectAll[string](t, `
		SELECT DISTINCT x.id FROM tombstones x JOIN hidden h ON h.id = x.id AND h.machine = x.machine
		WHERE x.owner = ? AND x.owner <> ''`, id)
	t.fail(err)
	for _, part := range parts {
		t.commit.Destroyed = append(t.commit.Destroyed, part)
		t.addTombstone(part, tombstone{cause: causeDeleted, owner: id}, "")
		t.deleteHidden(part)
	}
}

// hideOurPart is hideOrDestroy for a session that stays with another machine.
func (t *tx) hideOurPart(r *row, ts tombstone) {
	if ts.final {
		t.commit.Destroyed = append(t.commit.Destroyed, r.ID)
	} else {
		t.addHidden(&session.Session{ID: r.ID}, t.stash(ourTimeline, r), nil)
	}
}

func (t *tx) addHidden(s *session.Session, facts, conversation []byte) {
	t.exec(`
		INSERT INTO hidden (id, machine, destroy_at, listed, client, title, directory, last_seen, only_copy, facts, conversation)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		s.ID, t.machine.ID, session.Now().Add(Grace), s.Listed(), s.Client, s.DisplayTitle(), s.Directory,
		s.LastSeen, onlyCopy(s), facts, conversation)
}

// unhide puts back what is hidden of a session, if anything is.
func (t *tx) unhide(id string) {
	var facts, conversation []byte
	found, err := t.one(`DELETE FROM hidden WHERE id = ? AND machine = ? RETURNING facts, conversation`,
		[]any{id, t.machine.ID}, &facts, &conversation)
	t.fail(err)
	if found {
		t.postNow(id)
		t.fail(t.unstash(id, facts, conversation))
	}
}
