package ingest

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"whowaits/internal/history/originals"
	"whowaits/internal/history/store"
	"whowaits/internal/session"
)

// readOriginals is read for a session whose originals are ahead of the store, or behind it.
func (ix *Index) readOriginals(ctx context.Context, r *reading, budget int64, streams map[string]bool) error {
	if err := ix.enter(ctx, r, streams); err != nil {
		return err
	}
	id, all := r.kept.ID, r.kept.Originals
	r.parsed = true
	switch {
	case len(all) == 0 && (r.cursor.Stored == 0 || r.cursor.Deleted):
		return nil
	case r.cursor.Deleted:
		r.update = store.Update{SessionID: id, Mode: store.Refuse, Kept: &store.Kept{}}
		r.update.Batch.Details = session.Details{Client: all[0].Agent, Directory: all[0].Directory}
		return nil
	}
	hadTranscript := len(all) == 0 && !r.cursor.Provisional || slices.ContainsFunc(all, func(o *originals.Original) bool { return !isHosted(o) })
	r.update.Missing = len(ix.tree.streams[id]) == 0 && hadTranscript && !ix.tree.isPart(r.kept)
	c, b := &r.cursor, bookmarkOf(&r.cursor)
	if current, ok := b.covers(r.kept); ok && !c.Elsewhere && c.Version != store.Reindexing && c.Messages < c.Stored &&
		(current == nil && c.Provisional || current != nil && current.Length == c.Position && c.Version == ix.tree.parserVersion(current.Agent)) {
		return ix.keepHosted(ctx, r, b, current)
	}
	return ix.takeIn(ctx, r, &addition{}, budget)
}

// keepHosted adds to the originals what we have hosted since they were last read.
func (ix *Index) keepHosted(ctx context.Context, r *reading, b bookmark, current *originals.Original) error {
	stored, err := ix.conversation(ctx, r.kept.ID, r.cursor.Messages)
	if err != nil || len(stored.Said) == 0 {
		return err
	}
	if current != nil && slices.ContainsFunc(stored.Said, session.IsHalt) { // it may correct what is stored
		return ix.reread(ctx, r, nil, nil)
	}
	o, err := writeOwn(r.kept, &stored, allOf(&stored), true, nil)
	if err != nil {
		return err
	}
	b.note(extentOf(o))
	b.Floor = noFloor
	ix.advance(r, r.cursor, b, &cmp.Or(current, o).Header, stored.Messages)
	return nil
}

func (ix *Index) conversation(ctx context.Context, id string, after int) (stored store.Whole, err error) {
	err = ix.ask(ctx, func() (err error) { stored, err = ix.store.Conversation(ctx, id, after); return err })
	return stored, err
}

// reread has r store what all of a session's originals give. Stored messages that they are
// not known to hold, and do not give, become an original first. rowReader is the state of
// an agent.Reader that has just read the session's rows, if one has.
func (ix *Index) reread(ctx context.Context, r *reading, grown *originals.Original, rowReader []byte) error {
	stored, err := ix.conversation(ctx, r.kept.ID, 0)
	if err != nil {
		return err
	}
	read, err := ix.replay(r.kept, grown)
	if err != nil {
		return err
	}
	whole, err := ix.withOwn(r.kept, &read.batch)
	if err := errors.Join(err, ix.noteDamage(append(read.lost, whole.lost...))); err != nil {
		return err
	}
	c := r.cursor
	held, err := heldMessages(&c, r.kept)
	if err != nil {
		return err
	}
	r.done, r.parsed, r.parts = true, true, read.parts
	for _, o := range r.kept.Originals {
		r.bytes += o.Length
	}
	version := ix.tree.parserVersion(read.newest.Agent)
	if _, news := session.WeaveMessages(whole.batch.Messages, stored.Said); c.Elsewhere && news == 0 && (held == 0 || c.Version >= version) {
		r.update.SessionID, r.update.Kept = r.kept.ID, &store.Kept{Agent: read.newest.Agent, Version: version, Messages: stored.Messages}
		return nil // it stays with the machine that got this far
	}
	added, err := keepStrays(r.kept, &stored, &c, held, whole.everything)
	if err != nil {
		return err
	}
	if added {
		if whole, err = ix.withOwn(r.kept, &read.batch); err != nil {
			return err
		}
	}

	r.superseded = append(read.superseded, whole.superseded...) //nolint:gocritic // read is not used again
	b := bookmark{Floor: max(read.floor, whole.floor)}
	for _, o := range r.kept.Originals {
		if !slices.Contains(r.superseded, o) {
			b.note(extentOf(o))
		}
	}
	if read.current != nil {
		b.Current = read.current.Number
	}
	r.update.Corrects = read.newest.Agent != "" && len(read.lost)+len(whole.lost) == 0 &&
		(whole.reread || c.Version != version && (held >= len(stored.Said) || readFromOf(&c, &stored) != nil))
	c.Parser = read.parser
	if rowReader != nil {
		c.Parser = rowReader
	}
	c.Position, c.Checksum, c.Skipping, c.Skipped, c.Stored = read.end.position, read.end.checksum, read.end.skipping, read.skipped, stored.Messages
	ix.advance(r, c, b, &read.newest, len(whole.batch.Messages))
	replace(&r.update, &stored, &whole)
	return nil
}

// heldMessages returns how many of the stored messages a session's originals are known to hold.
func heldMessages(c *store.Cursor, kept *originals.Session) (int, error) {
	b := bookmarkOf(c)
	if !c.Elsewhere && len(b.Read) > 0 {
		if b.intact(kept) {
			return c.Messages, nil
		}
		return 0, nil
	}
	switch o, err := readsAlike(c, kept); {
	case o == nil || err != nil || c.Provisional:
		return 0, err
	case len(b.Read) == 0:
		return c.Stored, nil
	default:
		return c.Messages, nil
	}
}

// keepStrays writes down the stored messages, after those that are held, which are not among kept.
func keepStrays(kept *originals.Session, stored *store.Whole, c *store.Cursor, held int, given []session.Message) (added bool, err error) {
	if held >= len(stored.Said) {
		return false, nil
	}
	// Whatever was added after a cursor was hosted.
	hostedFrom := len(stored.Said)
	if stored.Provisional {
		hostedFrom = 0
	} else if len(c.Originals) > 0 {
		hostedFrom = c.Messages
	}
	var read, hosted []session.Numbered
	for i, partner := range session.SameMessages(stored.Said, given) {
		switch m := numbered(stored, i); {
		case i < held || partner >= 0:
		case i < hostedFrom:
			read = append(read, m)
		default:
			hosted = append(hosted, m)
		}
	}
	added = slices.ContainsFunc(read, func(m session.Numbered) bool { return !m.Kind.Hidden() })
	if added {
		_, err = writeOwn(kept, stored, read, false, readFromOf(c, stored))
	}
	if len(hosted) > 0 && err == nil {
		_, err = writeOwn(kept, stored, hosted, true, nil)
	}
	return added || len(hosted) > 0, err
}

// replace has u turn what is stored into what was read. Where that only goes on from
// what is stored, as it mostly does, nothing is written again.
func replace(u *store.Update, stored *store.Whole, read *combined) {
	u.Batch = read.batch
	was, is := stored.Said, read.batch.Messages
	if len(was) > len(is) || stored.Provisional != read.provisional || !slices.EqualFunc(was, is[:len(was)], storedAs) ||
		u.Corrects && !beginsAlike(stored, &read.batch) {
		u.Mode, u.Provisional, u.Numbering = store.Replace, read.provisional, stored.Numbering
		// A transcript that takes the place of all that we hosted begins the ids anew.
		if len(was) > 0 && (!stored.Provisional || read.hosted) {
			u.Numbering = stored.Numbering.After(was, is)
		}
		return
	}
	u.Mode, u.Batch.Messages = store.Confirm, is[len(was):]
	var turn session.Turn
	for i := range was {
		turn.Follow(&is[i])
	}
	u.LastWords = turn.LastWords
	if len(was) == len(is) && stored.ClockSkew { // it would be dated now again
		u.Batch.Last = 0
	}
	known := map[uint64]bool{}
	for _, anchor := range stored.Anchors {
		known[anchor] = true
	}
	u.Batch.Anchors = slices.DeleteFunc(u.Batch.Anchors, func(anchor uint64) bool { return known[anchor] })
}

// beginsAlike reports whether a reading leaves a session's start, and its place in its family, as they are stored.
func beginsAlike(stored *store.Whole, read *session.Batch) bool {
	anchors := map[uint64]bool{}
	for _, anchor := range read.Anchors {
		anchors[anchor] = true
	}
	return stored.ParentID == read.Details.ParentID && stored.DeclaredFork == read.Details.DeclaredFork &&
		(stored.StartedAt == read.First || stored.ClockSkew) &&
		!slices.ContainsFunc(stored.Anchors, func(anchor uint64) bool { return !anchors[anchor] })
}

// storedAs reports whether a message, if stored, could be the one that is.
func storedAs(stored, read session.Message) bool {
	if stored.Quote == nil {
		read.Quote = nil
	}
	if read.At > session.Now() {
		read.At = stored.At
	}
	return reflect.DeepEqual(stored, read)
}
