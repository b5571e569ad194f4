package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Update is what one read of one source brought.
type Update struct {
	// SessionID is empty if the source serves many sessions, or is unreadable.
	SessionID string
	Batch     session.Batch
	Mode      Mode
	// Place, unless zero, is that of the folder in the details of the batch.
	Place session.Place
	// Of a Replace: the ids of the messages, and whether those are all hosted ones.
	Numbering   session.Numbering
	Provisional bool
	// Of a Confirm: the last words of the stored messages, which an earlier version may have put otherwise.
	LastWords string
	// Corrects says that the batch is a better reading of all that the stored session came
	// from, so that details and dates which it does not give are dropped.
	Corrects bool

	Cursor *Cursor // how far the read got
	File   *File   // set once the file is read to its end
	Kept   *Kept   // set if the session has originals
	// Found says that its transcript is here now, and Missing that it had one, which is not.
	Found, Missing bool
	// First says that this read began the session's first original, which is thus not the only copy.
	First bool

	// What retention goes by: when the source last changed (zero if unknown), whether
	// the read reached its end, and whether the session is running.
	Modified         session.Time
	Whole, Connected bool

	// Overtaken is set by Ingest if it stored none of this, because the session has
	// changed meanwhile. The source must be read again.
	Overtaken bool

	packed []packedChunk // see Prepare
}

// Prepare does the part of Ingest that needs no database, which is much of it. It may run on many
// goroutines at once, or be left out. Afterwards the messages of u are good only for Ingest.
func (s *Store) Prepare(u *Update) {
	s.pack(u)
	if len(u.packed) == 0 || u.packed[0].size < openChunkSize { // they may be packed again, with the stored ones
		return
	}
	// Long outputs are most of a backlog's memory, and each holds on to its whole line.
	q := quotes{from: s.database.originals}
	for i := range u.Batch.Messages {
		if m := &u.Batch.Messages[i]; q.stands(m) {
			m.Text, m.CallID, m.Origin = "", strings.Clone(m.CallID), strings.Clone(m.Origin)
		}
	}
}

func (s *Store) pack(u *Update) {
	if u.Mode != Refuse && !holdExactly(u.packed, u.Batch.Messages) {
		u.packed = s.packChunks(u.Batch.Messages)
	}
}

// Mode says what an Update's batch is.
type Mode int

// The modes.
const (
	Append  Mode = iota // what follows the stored messages
	Replace             // the whole session
	Confirm             // the details of the whole session, and what follows the stored messages
	Refuse              // the details of a session that is expected to be kept out
)

// Ingest stores updates in order, each with its cursor in one transaction. That is the same one for
// all, unless other machines would wait too long for it: then a failure may leave the first ones stored.
// It leaves out the sessions that were deleted, and those that the Retention does not allow.
func (s *Store) Ingest(ctx context.Context, updates []Update) (changes []Change, err error) {
	for i := range updates {
		s.pack(&updates[i])
	}
	for first := true; first || len(updates) > 0; first = false {
		err = s.writeIfRoom(ctx, func(t *tx) error {
			n, err := t.ingest(&s.retention, updates)
			for i := range n {
				s.freshWords.keep(updates[i].packed)
			}
			updates, changes = updates[n:], append(changes, t.commit.Changes...)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("store transcripts: %w", err)
		}
	}
	return changes, nil
}

// ingest stores the first n updates.
func (t *tx) ingest(k *Retention, updates []Update) (n int, err error) {
	t.foresee(func() {
		for i := range updates {
			t.lookUp(k, &updates[i])
		}
	})
	var limits []session.Limit
	for ; n < len(updates) && !t.turnIsOver(); n++ {
		if err := t.apply(k, &updates[n]); err != nil {
			return 0, err
		}
		for _, l := range updates[n].Batch.Limits {
			limits = session.WithLimit(limits, l)
		}
	}
	t.saveLimits(limits)
	t.settle()
	return n, nil
}

// lookUp rehearses the queries that apply makes for a session that is new.
func (t *tx) lookUp(k *Retention, u *Update) {
	id := u.SessionID
	if id == "" {
		return
	}
	_, _ = t.row(id)
	t.deleted(id)
	t.joinedTo(id)
	t.revisionOf(id)
	t.addAnchors(0, u.Batch.Anchors)
	if owner := ownerOf(blankRow(id), &u.Batch.Details); owner != "" {
		t.tombstone(owner)
	}
	if k.Period > 0 {
		t.liftIfAny(expiredItself, id)
		t.liftIfAny(expiredParts, id)
	}
	if u.Cursor == nil || u.Cursor.Stored == 0 {
		t.keys.wanted++
	}
}

func (t *tx) apply(k *Retention, u *Update) error {
	cursor := u.Cursor
	if u.SessionID != "" {
		err := t.extend(k, u)
		if errors.Is(err, errDeleted) {
			cursor = nil // its parser's state may hold text
			t.keepOut(u)
			err = nil
		}
		if err := cmp.Or(err, t.err); err != nil {
			return fmt.Errorf("session %s: %w", u.SessionID, err)
		}
		if u.Overtaken {
			return nil
		}
	}
	for id, name := range u.Batch.Names {
		r, err := t.rowOrNew(id)
		if err == nil {
			r.Name = name
			t.save(r)
		} else if !errors.Is(err, errDeleted) {
			return err
		}
	}
	if cursor != nil && u.SessionID != "" { // overtaken has found the stored revision to be this one
		t.exec(`DELETE`+cursorOfStream, cursor.Stream, t.machine.ID)
		t.insertCursor(cursor, cursor.Revision+1)
	} else if cursor != nil {
		t.saveCursor(cursor, false)
	}
	if u.File != nil {
		t.saveFile(u.File)
	}
	return t.err
}

func (t *tx) extend(k *Retention, u *Update) error {
	r, err := t.admit(k, u)
	if err != nil {
		return err
	}
	u.Overtaken = t.overtaken(r, u)
	if u.Overtaken {
		return nil
	}
	if r.LastSeen == 0 && r.PID == 0 { // no machine knew more than its name
		r.Machine = t.machine
	}
	if u.Mode == Replace {
		t.erase(r)
		r.Numbering, r.Provisional = u.Numbering, u.Provisional
	}
	if u.Mode == Confirm && u.LastWords != "" {
		r.Turn.LastWords = u.LastWords
	}
	if u.Corrects {
		r.ForgetDetails(&u.Batch)
	}
	if u.Mode != Append {
		r.Redescribe(u.Batch.Details)
	}
	if u.Found {
		r.SourceMissing = false
	}
	if u.Missing && !r.SourceMissing { // another machine may still have it
		r.SourceMissing = !t.exists(`SELECT 1 FROM files WHERE stream = ?`, r.ID)
	}
	t.place(r, u.Batch.Details.Directory, u.Place)
	t.add(r, &u.Batch, u.packed...)
	t.saveKept(r.ID, u.Kept)
	messages := u.Batch.Messages
	shared := t.addAnchors(r.key, u.Batch.Anchors)
	if shared || r.unsettled && len(messages) > 0 || slices.ContainsFunc(messages, func(m session.Message) bool { return m.Origin != "" }) {
		t.unsettled = append(t.unsettled, r.key)
	}
	return nil
}

// add saves r with b after the messages that it has.
func (t *tx) add(r *row, b *session.Batch, packed ...packedChunk) {
	stored := r.Messages
	r.Apply(b, t.now)
	moved := stored > 0 && r.Directory != r.saved.Directory
	t.absorb(r, (stored == 0 && r.Messages > 0) || (r.saved.Messages > 0 && r.Messages == 0))
	t.save(r)
	t.appendMessages(r.key, stored, b.Messages, packed...)
	t.countMessages(r, stored, b.Messages, nil)
	t.indexCalls(r, stored, b.Messages)
	if moved { // relative paths now name other files
		t.reindexEdits(r, t.editingCalls(r.key))
	}
}

// absorb keeps an MCP process's calls from counting beside the transcript that
// has them too, whichever of the two is read first. changed says that r has just
// got its first messages, or lost its last.
func (t *tx) absorb(r *row, changed bool) {
	if r.JoinedTo != "" {
		r.Absorbed = t.exists(`SELECT 1 FROM sessions WHERE id = ? AND messages > 0`, r.JoinedTo)
	} else if changed {
		for _, process := range t.joinedTo(r.ID) {
			process.Absorbed = r.Messages > 0
			t.save(process)
		}
	}
}

func (t *tx) joinedTo(id string) []*row {
	const joinedTo = `WHERE joined_to = ? AND joined_to <> ''`
	if !t.exists(`SELECT 1 FROM sessions `+joinedTo+` LIMIT 1`, id) { // far cheaper than asking for every column
		return nil
	}
	joined, err := t.rows(joinedTo, id)
	t.fail(err)
	return joined
}

// erase drops r's messages. Its relatives may then own more.
func (t *tx) erase(r *row) {
	if r.key == 0 {
		return
	}
	family, err := t.family(r.key)
	t.fail(err)
	t.unsettled = append(t.unsettled, family[1:]...)
	r.ForgetMessages()
	r.unsettled = false
	t.exec(`DELETE FROM anchors WHERE session = ?`, r.key)
	t.noteChange(&r.saved, &r.Record).rewritten = true
	t.pendingFor(r.ID).forgetMessages()
	t.dropChunks(r.key)
	t.exec(`DELETE FROM calls WHERE session = ?`, r.key)
	t.exec(`DELETE FROM edits WHERE session = ?`, r.key)
}
