package store

import (
	"context"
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
	// OnlyCopy says that its transcript was gone when it was hidden.
	OnlyCopy bool
}

// Hidden returns the hidden sessions, less their parts, the most recent first.
func (s *Store) Hidden(ctx context.Context) (all []Hidden, err error) {
	err = s.read(ctx, func(t *tx) error {
		var h Hidden
		all, err = collect(t, `
			SELECT h.id, h.client, h.title, h.directory, h.last_seen, h.destroy_at, x.folder, h.only_copy
			FROM hidden h JOIN tombstones x ON x.id = h.id AND x.machine = h.machine
			WHERE h.machine = ? AND h.listed = 1 AND NOT EXISTS (SELECT 1 FROM hidden o WHERE o.id = x.owner AND o.machine = h.machine)
			ORDER BY h.last_seen DESC, h.id`, []any{t.machine.ID}, &h,
			&h.ID, &h.Client, &h.Title, &h.Directory, (*int64)(&h.LastSeen), (*int64)(&h.DestroyAt), &h.Folder, &h.OnlyCopy)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("list the hidden sessions: %w", err)
	}
	return all, nil
}

// Prune destroys every hidden session, and returns how many of them were listed.
func (s *Store) Prune(ctx context.Context) (int, error) { return s.destroyHidden(ctx, 1<<62) }

// PruneDue is Prune for those whose time is up.
func (s *Store) PruneDue(ctx context.Context) (int, error) {
	return s.destroyHidden(ctx, s.keeping.surely())
}

func (s *Store) destroyHidden(ctx context.Context, due session.Time) (listed int, err error) {
	const atOnce = 256
	for more := true; more && err == nil; {
		err = s.write(ctx, func(t *tx) error {
			var one struct {
				id     string
				listed int
			}
			gone, err := collect(t, `
				DELETE FROM hidden WHERE machine = ? AND id IN (SELECT id FROM hidden WHERE machine = ? AND destroy_at <= ? LIMIT ?)
				RETURNING id, listed`, []any{t.machine.ID, t.machine.ID, due, atOnce}, &one, &one.id, &one.listed)
			for _, h := range gone {
				t.commit.Destroyed, listed = append(t.commit.Destroyed, h.id), listed+h.listed
			}
			more = len(gone) == atOnce
			return err
		})
	}
	if err != nil {
		return listed, fmt.Errorf("destroy hidden sessions: %w", err)
	}
	return listed, nil
}

func onlyCopy(s *session.Session) bool { return s.SourceMissing || s.Provisional }

// hideOrDestroy comes before r is taken out of the tables.
func (in *ingestion) hideOrDestroy(r *row, ts tombstone) error {
	switch {
	case r.key == 0 && ts.cause != causeDeleted:
		return nil
	case ts.cause == causeDeleted || ts.final:
		in.commit.Destroyed = append(in.commit.Destroyed, r.ID)
		return in.exec(`DELETE FROM hidden WHERE id = ? AND (machine = ? OR ? = 1)`, r.ID, in.machine.ID, ts.cause == causeDeleted)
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
		s.ID, t.machine.ID, session.Now().Add(Grace), s.Listed() && s.ParentID == "", s.Client, s.DisplayTitle(), s.Directory,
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
