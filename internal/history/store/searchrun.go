package store

import (
	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

// searchRun reads the chunks that the word index suggests, and keeps those that really match.
type searchRun struct {
	SearchFilter
	t       *tx
	stopped func() error
	page    SearchPage
	read    int // bytes of text

	screeners []*screener

	// Of the session that it is in:
	key     int64
	session *session.Session
	ids     session.IDs
	first   int // the first message that is searched
	// elsewhere holds the keys of copied messages that are found in other sessions.
	elsewhere map[uint64]bool
}

// full ends the page, if it is time to.
func (sr *searchRun) full() error {
	sr.page.More = len(sr.page.Hits) >= sr.Limit || sr.read > searchBytes
	if sr.page.More {
		return errEnough
	}
	return sr.stopped()
}

func (sr *searchRun) visit(some []candidate) error {
	sr.t.foresee(func() { sr.rehearse(some[:min(len(some), sr.Limit-len(sr.page.Hits))]) })
	for i := range some {
		if err := sr.full(); err != nil {
			return err
		}
		if err := sr.screenIfSlow(some[i:]); err != nil {
			return err
		}
		if err := sr.visitOne(&some[i]); err != nil {
			return err
		}
	}
	return nil
}

// rehearse asks, for tx.foresee, what visit will if each of some has its hit in the first place that is tried.
func (sr *searchRun) rehearse(some []candidate) {
	for i := range some {
		c := &some[i]
		sr.t.scan(sessionByKey, []any{c.key})
		for l := range c.bestFirst() {
			_, _ = sr.t.run(chunkAt, c.key, l.last)
			break
		}
	}
}

const (
	sessionByKey = selectSessions + ` WHERE key = ?`
	chunkAt      = `WHERE session = ? AND last_seq = ?`
)

func (sr *searchRun) visitOne(c *candidate) error {
	sr.read += c.ruledOut
	if c.empty() {
		sr.page.Before = c.Position
		return nil
	}
	if err := sr.enter(c.key); err != nil {
		return err
	}
	if sr.SessionID != "" && sr.Kinds != search.Title.Set() {
		return sr.takeAll(c)
	}
	sr.page.Before = PositionOf(sr.session)
	return sr.takeBest(c)
}

// enter moves to a session. A search of all sessions finds what it copied in its parent,
// while that is in the history.
func (sr *searchRun) enter(key int64) (err error) {
	s := &session.Session{}
	sr.key, sr.session, sr.first, sr.elsewhere = key, s, 1, nil
	if _, err := sr.t.one(sessionByKey, []any{key}, append(sessionFields(s), &s.Machine.Name)...); err != nil {
		return err
	}
	sr.ids = s.Numbering.IDs()
	if s.Inherited == 0 || sr.SessionID != "" {
		return nil
	}
	if sr.t.parentHolds(s) {
		sr.first = s.Inherited + 1
	} else {
		sr.elsewhere, err = sr.t.foundElsewhere(key, s)
	}
	return err
}

// takeBest takes a name, else the first prompt that matches, else the first reply,
// and so on. A title that only repeats a prompt comes last.
func (sr *searchRun) takeBest(c *candidate) error {
	if c.title && sr.session.GivenName() != "" {
		taken := sr.takeTitle()
		if taken {
			return nil
		}
	}
	for l := range c.bestFirst() {
		if found, err := sr.take(l, sr.first, 1); found > 0 || err != nil {
			return err
		}
	}
	if c.title && !sr.Kinds.Has(search.Prompt) {
		sr.takeTitle()
	}
	return nil
}

func (sr *searchRun) takeAll(c *candidate) error {
	sr.page.After = sr.After
	for _, l := range c.chunks {
		for sr.page.After < l.last {
			if err := sr.full(); err != nil {
				return err
			}
			room := sr.Limit - len(sr.page.Hits)
			found, err := sr.take(l, sr.page.After+1, room)
			if err != nil {
				return err
			}
			sr.page.After = l.last
			if found == room {
				sr.page.After = sr.page.Hits[sr.Limit-1].Seq
			}
		}
	}
	return nil
}

func (sr *searchRun) takeTitle() bool {
	snippet, ok := sr.Query.Find(sr.session.DisplayTitle())
	if ok {
		sr.page.Hits = append(sr.page.Hits, Hit{Session: sr.session, Kind: search.Title, Snippet: snippet})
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
func (sr *searchRun) take(l candidateChunk, from, most int) (found int, err error) {
	if err := sr.stopped(); err != nil || l.last < from {
		return 0, err
	}
	r, err := sr.t.run(chunkAt, sr.key, l.last)
	sr.read += len(r.plain)
	tools := map[string]string{}
	for err == nil && r.next <= r.last && found < most {
		at, head := r, heading{}
		err = r.decode(&head)
		if head.Kind == session.Call {
			tools[head.CallID] = head.Tool
		}
		kind := search.KindOf(head.Kind)
		if err != nil || at.next < from || !l.kinds.Has(kind) || head.At != 0 && (head.At < sr.Since || sr.Until != 0 && head.At >= sr.Until) {
			continue
		}
		var m session.Message
		err = at.decode(&m)
		if err == nil && m.Quote != nil {
			sr.read += m.Quote.Length
			err = sr.t.quotes.fill(sr.session.ID, &m)
		}
		if err != nil {
			break
		}
		if r.next-1 <= sr.session.Inherited && sr.elsewhere[m.Key] {
			continue
		}
		if snippet, ok := sr.Query.Find(search.TextOf(&m)); ok {
			sr.page.Hits = append(sr.page.Hits, Hit{sr.session, kind, snippet, r.next - 1, sr.ids.Of(r.next - 1), m.At, tools[m.CallID], sr.key, m.CallID})
			found++
		}
	}
	return found, err
}

// nameTools names the tools of the results whose calls lie in an earlier chunk.
func (sr *searchRun) nameTools() error {
	for i := range sr.page.Hits {
		hit := &sr.page.Hits[i]
		if hit.Kind != search.ToolOutput || hit.Tool != "" {
			continue
		}
		call, err := sr.t.callOf(hit.key, hit.Seq, nil, hit.callID)
		if err != nil {
			return err
		}
		if call != nil {
			hit.Tool = call.Tool
		}
	}
	return nil
}
