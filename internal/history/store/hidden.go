package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"whowaits/internal/session"
)

// Grace is how long a session stays hidden before it is destroyed. A setting may be a slip,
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

func (s *Store) hiddenUntil(ctx context.Context, due session.Time) (all []Hidden, err error) {
	err = s.read(ctx, func(t *tx) error {
		var h Hidden
		all, err = collect(t, `SELECT h.id, h.client, h.title, h.directory, h.last_seen, h.destroy_at, x.folder, `+isOnlyCopy+
			fromHidden+` AND h.destroy_at <= ? ORDER BY h.last_seen DESC, h.id`, []any{t.machine.ID, due}, &h,
			&h.ID, &h.Client, &h.Title, &h.Directory, (*int64)(&h.LastSeen), (*int64)(&h.DestroyAt), &h.Folder, &h.OnlyCopy)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the hidden sessions: %w", err)
	}
	return all, nil
}

// Hidings sums what Hidden returns, by folder.
func (s *Store) Hidings(ctx context.Context) (all []Hiding, err error) {
	err = s.read(ctx, func(t *tx) error {
		var h Hiding
		all, err = collect(t, `SELECT x.folder, COUNT(*), SUM(`+isOnlyCopy+`), MIN(h.destroy_at)`+fromHidden+` GROUP BY x.folder ORDER BY x.folder`,
			[]any{t.machine.ID}, &h, &h.Folder, &h.Sessions, &h.OnlyCopies, (*int64)(&h.DestroyAt))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("count the hidden sessions: %w", err)
	}
	return all, nil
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
			var id string
			t.commit.Destroyed, err = collect(t, `
				DELETE FROM hidden WHERE machine = ? AND id IN (SELECT id FROM hidden WHERE machine = ? AND destroy_at <= ? LIMIT ?)
				RETURNING id`, []any{t.machine.ID, t.machine.ID, due, atOnce}, &id, &id)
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
func (in *ingestion) hideOrDestroy(r *row, ts tombstone) error {
	switch {
	case r.key == 0 && ts.cause != causeDeleted:
		return nil
	case ts.cause == causeDeleted || ts.final:
		in.commit.Destroyed = append(in.commit.Destroyed, r.ID)
		if ts.cause == causeDeleted {
			return in.deleteHidden(r.ID)
		}
		return in.exec(`DELETE FROM hidden WHERE id = ? AND machine = ?`, r.ID, in.machine.ID)
	}
	if err := in.postNow(r.ID); err != nil {
		return err
	}
	facts, err := in.stash(factTables, r)
	if err != nil {
		return err
	}
	conversation, err := in.stash(conversationTables, r)
	if err != nil {
		return err
	}
	return in.addHidden(&r.saved, facts, conversation)
}

// deleteHidden destroys what any machine hides of a session that the user has deleted, and of its parts.
func (t *tx) deleteHidden(id string) error {
	if err := t.exec(`DELETE FROM hidden WHERE id = ?`, id); err != nil {
		return err
	}
	var part string
	parts, err := collect(t, `
		SELECT DISTINCT x.id FROM tombstones x JOIN hidden h ON h.id = x.id AND h.machine = x.machine
		WHERE x.owner = ? AND x.owner <> ''`, []any{id}, &part, &part)
	for _, part := range parts {
		t.commit.Destroyed = append(t.commit.Destroyed, part)
		err = errors.Join(err, t.addTombstone(part, tombstone{cause: causeDeleted, owner: id}, ""), t.deleteHidden(part))
	}
	return err
}

// hideOurPart is hideOrDestroy for a session that stays with another machine.
func (in *ingestion) hideOurPart(r *row, ts tombstone) error {
	if ts.final {
		in.commit.Destroyed = append(in.commit.Destroyed, r.ID)
		return nil
	}
	facts, err := in.stash(ourTimeline, r)
	if err != nil {
		return err
	}
	return in.addHidden(&session.Session{ID: r.ID}, facts, nil)
}

func (t *tx) addHidden(s *session.Session, facts, conversation []byte) error {
	return t.exec(`
		INSERT INTO hidden (id, machine, destroy_at, listed, client, title, directory, last_seen, only_copy, facts, conversation)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		s.ID, t.machine.ID, session.Now().Add(Grace), s.Listed(), s.Client, s.DisplayTitle(), s.Directory,
		s.LastSeen, onlyCopy(s), facts, conversation)
}

// unhide puts back what is hidden of a session, if anything is.
func (t *tx) unhide(id string) error {
	var facts, conversation []byte
	found, err := t.one(`DELETE FROM hidden WHERE id = ? AND machine = ? RETURNING facts, conversation`,
		[]any{id, t.machine.ID}, &facts, &conversation)
	if !found || err != nil {
		return err
	}
	if err := t.postNow(id); err != nil {
		return err
	}
	return t.unstash(id, facts, conversation)
}
