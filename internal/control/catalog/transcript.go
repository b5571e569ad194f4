package catalog

import (
	"context"
	"slices"
	"time"

	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

const (
	catchUpLimit = 2 * time.Second // how long a reader waits for the index
	recentFor    = time.Hour       // how long after it was active a transcript may still be growing
)

// TranscriptQuery selects one page of a conversation.
type TranscriptQuery struct {
	SessionID string
	Limit     int
	Backward  bool   // start at the newest; a cursor keeps the direction that it began with
	Cursor    string // the Next of the page before; empty for the first
}

// TranscriptPage is one page of a conversation, inherited messages included.
type TranscriptPage struct {
	Session  session.Session
	Messages []session.Numbered // oldest first, in either direction
	Next     string             // empty on the last page
}

// transcriptCursor is how far a pass over a conversation has got.
type transcriptCursor struct {
	Session     uint64 // a digest of its id
	Seq, Extent int
	Backward    bool
	Provisional bool
}

// Transcript returns a page of the conversation as it was at the first page.
func (c *Catalog) Transcript(ctx context.Context, q TranscriptQuery) (TranscriptPage, error) {
	at := transcriptCursor{Backward: q.Backward}
	if q.Cursor != "" && (!decodeCursor(q.Cursor, &at) || at.Session != session.KeyOf(q.SessionID) || at.Seq < 1 || at.Seq > at.Extent) {
		return TranscriptPage{}, badTranscriptCursor("cursor must be the nextCursor of a page of the same transcript")
	}
	page, err := c.Store.Messages(ctx, store.MessageFilter{
		SessionID: q.SessionID, Limit: q.Limit, NewestFirst: at.Backward, Cursor: at.Seq, Until: at.Extent, Inherited: true,
	})
	switch s := &page.Session; {
	case err != nil:
		return TranscriptPage{}, err
	case s.Archived:
		return TranscriptPage{}, session.Refuse(session.Conflict, "session_archived", "the session is archived; unarchive it first").With("sessionId", s.ID)
	case q.Cursor == "":
		at.Session, at.Extent, at.Provisional = session.KeyOf(s.ID), s.Messages, s.Provisional
	case s.Provisional != at.Provisional || s.Messages < at.Extent:
		return TranscriptPage{}, badTranscriptCursor("the transcript was replaced; start again with no cursor")
	}
	out := TranscriptPage{Session: page.Session, Messages: page.Messages}
	if page.More {
		at.Seq = page.Messages[len(page.Messages)-1].Seq
		out.Next = encodeCursor(at)
	}
	if at.Backward {
		slices.Reverse(out.Messages)
	}
	return out, nil
}

// Refresh stores what has been said in s so far, if s is live or was active lately.
// It gives up on an index that is slow.
func (c *Catalog) Refresh(ctx context.Context, s *session.Session) error {
	if err := c.Host.Flush(ctx); err != nil {
		return err
	}
	if session.Now().Sub(max(s.LastSeen, s.EndedAt)) < recentFor || c.IsLive(s.ID, s.Directory) {
		ctx, cancel := context.WithTimeout(ctx, catchUpLimit)
		defer cancel()
		c.CatchUp(ctx, s.ID)
	}
	return nil
}

func badTranscriptCursor(why string) error {
	return session.Refuse(session.Invalid, "invalid_transcript_cursor", "%s", why)
}
