package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"whowaits/internal/session"
)

// NoteHosting stores that we host a session, and creates it if need be. It returns
// session.ErrNotFound for one that was deleted, and stores nothing in an excluded folder.
func (s *Store) NoteHosting(ctx context.Context, h session.Hosting) error {
	return s.change(ctx, "store hosted session "+h.SessionID, func(t *tx) error {
		r, err := t.admitLive(&s.retention, h.SessionID, h.Directory, true)
		if errors.Is(err, errDeleted) && t.excluded(h.SessionID) {
			return nil
		} else if err != nil {
			return err
		}
		if r.key == 0 {
			r.FirstSeen = cmp.Or(h.CreatedAt, r.FirstSeen)
		}
		r.HostedBy, r.Client, r.Directory = h.Agent, cmp.Or(r.Client, h.Agent), cmp.Or(h.Directory, r.Directory)
		if h.SourceType != "" {
			r.SourceType, r.SourceID = session.Clean(h.SourceType), session.Clean(h.SourceID)
		}
		r.UserName = cmp.Or(session.Clean(h.Name), r.UserName)
		if h.ForkedFrom == "" {
			t.save(r)
			return nil
		}
		r.DeclaredFork, r.ForkedFrom = h.ForkedFrom, h.ForkedFrom
		r.LastSeen = max(r.LastSeen, cmp.Or(h.CreatedAt, r.FirstSeen))
		return t.saveBranch(r)
	})
}

// saveBranch saves r. If its original has only our copy of the conversation, no
// transcript will bring r its history, so it inherits that copy.
func (t *tx) saveBranch(r *row) error {
	original, err := t.rowOrBlank(r.ForkedFrom)
	if err != nil {
		return err
	}
	if !original.Provisional || r.Messages > 0 {
		t.save(r)
		return nil
	}
	r.Messages, r.Inherited, r.FirstPrompt, r.Provisional = original.Messages, original.Messages, original.FirstPrompt, true
	t.save(r)
	t.commit.Transcribed = append(t.commit.Transcribed, r.ID)
	t.exec(`
		INSERT INTO chunks (session, first_seq, last_seq, size, data)
		SELECT CAST(? AS BIGINT), first_seq, last_seq, size, data FROM chunks WHERE session = ?`, r.key, original.key)
	return nil
}

// Transcribe adds to our own copy of a conversation. It adds nothing to a session
// that was deleted and, to one whose agent writes a transcript that is still there, only our own notices.
func (s *Store) Transcribe(ctx context.Context, id string, b session.Batch) error {
	err := s.write(ctx, func(t *tx) error {
		r, err := t.rowOrNew(id)
		if err != nil {
			return err
		}
		if r.Messages > 0 && !r.Provisional && !r.SourceMissing {
			b = session.Batch{Messages: slices.DeleteFunc(slices.Clone(b.Messages), func(m session.Message) bool { return !m.OnlyOurs() })}
			if len(b.Messages) == 0 {
				return nil
			}
		}
		if len(b.Messages) > 0 {
			r.Provisional, t.commit.Transcribed = r.Provisional || r.Messages == 0, []string{id}
		}
		t.add(r, &b)
		return nil
	})
	if errors.Is(err, errDeleted) {
		return nil
	}
	return failedTo("store the conversation of session "+id, err)
}

// Retitle stores the title that a hosted agent gave, and reports whether the
// session now goes by another name. An empty title changes nothing.
func (s *Store) Retitle(ctx context.Context, id, title string) (changed bool, err error) {
	change, err := s.edit(ctx, id, func(_ *tx, r *row) error {
		r.Title = cmp.Or(session.Excerpt(title, session.TitleLength), r.Title)
		return nil
	})
	return change.GivenName() != change.Was.GivenName(), err
}
