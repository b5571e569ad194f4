package store

import (
	"context"
	"fmt"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// pageBytes ends a page of messages early, so that huge tool output cannot make
// one answer as large as the session.
const pageBytes = 4 << 20

// MessageFilter selects one page of a conversation.
type MessageFilter struct {
	SessionID   string
	Limit       int
	NewestFirst bool
	Cursor      int // the last Seq of the page before; zero for the first page
	After       int // only messages above this Seq
	From        int // only messages from this Seq on
	Until       int // unless zero, only messages up to this Seq
	Inherited   bool
	// ByID says that Cursor, After, From and Until are ids, present or former, instead.
	ByID bool
}

// MessagePage is one page of a conversation.
type MessagePage struct {
	Session  session.Session
	Messages []session.Numbered
	More     bool
	// Inherited is the Seq of the last message copied from another session.
	Inherited int
	// Edition differs once messages that were read before may have changed. It also moves
	// as a short conversation grows.
	Edition string
}

// bounds returns the range that f selects, where in it the page begins, and in which direction it goes.
func (f *MessageFilter) bounds(s *session.Session, ids session.IDs) (low, high, start, step int) {
	if !f.ByID {
		ids = session.IDs{}
	}
	seqBefore := func(id int) int {
		if ids.Has(id) {
			return ids.Seq(id) - 1
		}
		return ids.Seq(id)
	}
	low, high = min(max(ids.Seq(f.After), seqBefore(f.From)), s.Messages)+1, s.Messages
	if f.Until != 0 {
		high = min(ids.Seq(f.Until), high)
	}
	if !f.Inherited {
		low = max(low, s.Inherited+1)
	}
	switch {
	case !f.NewestFirst:
		return low, high, max(low, min(ids.Seq(f.Cursor), high)+1), 1
	case f.Cursor != 0:
		return low, high, min(high, seqBefore(f.Cursor)), -1
	default:
		return low, high, high, -1
	}
}

// Messages returns one page of what a reader sees, or session.ErrNotFound.
func (s *Store) Messages(ctx context.Context, f MessageFilter) (MessagePage, error) {
	return get(ctx, s, "read the messages of session "+f.SessionID, func(t *tx) (page MessagePage, err error) {
		r, err := t.row(f.SessionID)
		if err != nil {
			return page, err
		}
		page.Session, page.Inherited = r.Session, r.Inherited
		page.Edition = t.edition(r)
		messages := t.conversationOf(r)
		low, high, seq, step := f.bounds(&r.Session, messages.ids)
		for size := 0; low <= seq && seq <= high; seq += step {
			m, err := messages.at(seq)
			if err != nil {
				return page, err
			}
			if m.Kind.Hidden() {
				continue
			}
			page.More = len(page.Messages) == f.Limit || size > pageBytes
			if page.More {
				break
			}
			m, err = messages.whole(seq)
			if err != nil {
				return page, err
			}
			shown := *m
			if m.Kind == session.Call && m.Action == nil { // stored before there were actions, and not read again yet
				shown.Action = agent.Tools{}.Call("", m.Tool, m.Input).Action
			}
			page.Messages = append(page.Messages, shown)
			size += len(m.Text) + len(m.Input) + shown.Action.Size()
		}
		return page, nil
	})
}

// edition goes by the first chunk, whose text gets a new id whenever it is written again.
func (t *tx) edition(r *row) string {
	var text int64
	t.scan(`SELECT id FROM texts WHERE session = ? AND last_seq > ? ORDER BY last_seq LIMIT 1`, []any{r.key, titleSeq}, &text)
	return fmt.Sprint(text, ".", r.Inherited)
}

// Forks returns the latest sessions that continue a session's history, newest
// first, or session.ErrNotFound.
func (s *Store) Forks(ctx context.Context, id string, limit int) ([]session.Session, error) {
	return get(ctx, s, "list the forks of session "+id, func(t *tx) ([]session.Session, error) {
		if _, err := t.row(id); err != nil {
			return nil, err
		}
		return t.sessions(` WHERE forked_from <> '' AND forked_from = ? AND listed = 1 ORDER BY last_seen DESC, id DESC LIMIT ?`, id, limit)
	})
}
