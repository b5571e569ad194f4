package store

import (
	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

// searchRun follows the leads of one search into the text.
type searchRun struct {
	SearchFilter
	t       *tx
	stopped func() error
	page    SearchPage
	read    int // bytes of text

	// Of the session that it is in:
	key     int64
	session *session.Session
	ids     session.IDs
	first   int // the first message that is searched
	// elsewhere holds the keys of copied messages that are found in other sessions.
	elsewhere map[uint64]bool
}

// full ends the page, if it is time to.
func (h *searchRun) full() error {
	h.page.More = len(h.page.Hits) >= h.Limit || h.read > searchBytes
	if h.page.More {
		return errEnough
	}
	return h.stopped()
}

func (h *searchRun) visit(c *candidate) error {
	if err := h.full(); err != nil {
		return err
	}
	if err := h.enter(c.key); err != nil {
		return err
	}
	if h.SessionID != "" {
		return h.takeAll(c)
	}
	h.page.Before = PositionOf(h.session)
	return h.takeBest(c)
}

// enter moves to a session. A search of all sessions finds what it copied in its parent,
// while that is in the history.
func (h *searchRun) enter(key int64) error {
	s := &session.Session{}
	h.key, h.session, h.first, h.elsewhere = key, s, 1, nil
	if _, err := h.t.one(selectSessions+` WHERE key = ?`, []any{key}, append(sessionFields(s), &s.Machine.Name)...); err != nil {
		return err
	}
	h.ids = s.Numbering.IDs()
	if s.Inherited == 0 || h.SessionID != "" {
		return nil
	}
	held, err := h.t.parentHolds(s)
	if held {
		h.first = s.Inherited + 1
	} else if err == nil {
		h.elsewhere, err = h.t.foundElsewhere(key, s)
	}
	return err
}

// takeBest takes a name, else the first prompt that matches, else the first reply,
// and so on. A title that only repeats a prompt comes last.
func (h *searchRun) takeBest(c *candidate) error {
	if c.title && h.session.GivenName() != "" && h.takeTitle() {
		return nil
	}
	for kind := range search.Title {
		for _, l := range c.chunks {
			if !l.kinds.Has(kind) {
				continue
			}
			if found, err := h.take(candidateChunk{l.last, kind.Set()}, h.first, 1); found > 0 || err != nil {
				return err
			}
		}
	}
	if c.title && !h.Kinds.Has(search.Prompt) {
		h.takeTitle()
	}
	return nil
}

func (h *searchRun) takeAll(c *candidate) error {
	h.page.After = h.After
	for _, l := range c.chunks {
		for h.page.After < l.last {
			if err := h.full(); err != nil {
				return err
			}
			room := h.Limit - len(h.page.Hits)
			found, err := h.take(l, h.page.After+1, room)
			if err != nil {
				return err
			}
			h.page.After = l.last
			if found == room {
				h.page.After = h.page.Hits[h.Limit-1].Seq
			}
		}
	}
	return nil
}

func (h *searchRun) takeTitle() bool {
	snippet, ok := h.Query.Find(h.session.DisplayTitle())
	if ok {
		h.page.Hits = append(h.page.Hits, Hit{Session: h.session, Kind: search.Title, Snippet: snippet})
	}
	return ok
}

// heading is the part of a session.Message that says whether the rest is worth decoding.
type heading struct {
	Kind   session.Kind `cbor:"1,keyasint"`
	At     session.Time `cbor:"2,keyasint"`
	Tool   string       `cbor:"4,keyasint"`
	CallID string       `cbor:"5,keyasint"`
}

// take takes up to most hits in a chunk, from a message on, and returns how many.
func (h *searchRun) take(l candidateChunk, from, most int) (found int, err error) {
	if err := h.stopped(); err != nil || l.last < from {
		return 0, err
	}
	r, err := h.t.run(`WHERE session = ? AND last_seq = ?`, h.key, l.last)
	h.read += len(r.plain)
	tools := map[string]string{}
	for err == nil && r.next <= r.last && found < most {
		at, head := r, heading{}
		if err = r.decode(&head); head.Kind == session.Call {
			tools[head.CallID] = head.Tool
		}
		kind := search.KindOf(head.Kind)
		if err != nil || at.next < from || !l.kinds.Has(kind) || head.At != 0 && (head.At < h.Since || h.Until != 0 && head.At >= h.Until) {
			continue
		}
		var m session.Message
		if err = at.decode(&m); err == nil && m.Quote != nil {
			h.read += m.Quote.Length
			err = h.t.quotes.fill(h.session.ID, &m)
		}
		if err != nil {
			break
		}
		if r.next-1 <= h.session.Inherited && h.elsewhere[m.Key] {
			continue
		}
		if snippet, ok := h.Query.Find(search.TextOf(&m)); ok {
			h.page.Hits = append(h.page.Hits, Hit{h.session, kind, snippet, r.next - 1, h.ids.Of(r.next - 1), m.At, tools[m.CallID], h.key, m.CallID})
			found++
		}
	}
	return found, err
}

// nameTools names the tools of the results whose calls lie in an earlier chunk.
func (h *searchRun) nameTools() error {
	for i := range h.page.Hits {
		hit := &h.page.Hits[i]
		if hit.Kind != search.ToolOutput || hit.Tool != "" {
			continue
		}
		call, err := h.t.callOf(hit.key, hit.Seq, nil, hit.callID)
		if err != nil {
			return err
		}
		if call != nil {
			hit.Tool = call.Tool
		}
	}
	return nil
}
