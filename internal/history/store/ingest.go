package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"whowaits/internal/session"
)

// Update is what one read of one source brought.
type Update struct {
	// SessionID is empty if the source serves many sessions, or is unreadable.
	SessionID string
	Batch     session.Batch
	Mode      Mode
	// Of a Replace: the ids of the messages, and whether those are all hosted ones.
	Numbering   session.Numbering
	Provisional bool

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

// Ingest stores updates, with their cursors, in one transaction. It leaves out
// the sessions that were deleted, and those that the Retention does not allow.
func (s *Store) Ingest(ctx context.Context, updates []Update) (changes []Change, err error) {
	err = s.writeIfRoom(ctx, func(t *tx) error {
		in := ingestion{tx: t, now: session.Now()}
		for i := range updates {
			if err := in.apply(&s.retention, &updates[i]); err != nil {
				return err
			}
		}
		err := t.settle(in.unsettled)
		changes = t.commit.Changes
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("store transcripts: %w", err)
	}
	return changes, nil
}

// ingestion is a transaction that adds or drops messages.
type ingestion struct {
	*tx
	now       session.Time
	unsettled []int64 // sessions whose family must be recounted
}

func (in *ingestion) apply(k *Retention, u *Update) error {
	cursor := u.Cursor
	if u.SessionID != "" {
		err := in.extend(k, u)
		if errors.Is(err, errDeleted) {
			cursor = nil // its parser's state may hold text
			err = in.keepOut(u)
		}
		if err != nil {
			return fmt.Errorf("session %s: %w", u.SessionID, err)
		}
		if u.Overtaken {
			return nil
		}
	}
	for id, name := range u.Batch.Names {
		r, err := in.rowOrNew(id)
		if err == nil {
			r.Name = name
			err = in.save(r)
		}
		if err != nil && !errors.Is(err, errDeleted) {
			return err
		}
	}
	if cursor != nil {
		if err := in.saveCursor(cursor, u.SessionID != ""); err != nil {
			return err
		}
	}
	if u.File != nil {
		return in.saveFile(u.File)
	}
	return nil
}

func (in *ingestion) extend(k *Retention, u *Update) error {
	r, err := in.admit(k, u)
	if err != nil {
		return err
	}
	if u.Overtaken, err = in.overtaken(r, u); err != nil || u.Overtaken {
		return err
	}
	if r.LastSeen == 0 && r.PID == 0 { // no machine knew more than its name
		r.Machine = in.machine
	}
	if u.Mode == Replace {
		if err := in.erase(r); err != nil {
			return err
		}
		r.Numbering, r.Provisional = u.Numbering, u.Provisional
	}
	if u.Mode != Append {
		r.Redescribe(u.Batch.Details)
	}
	if err := in.trace(r, u); err != nil {
		return err
	}
	if err := in.add(r, &u.Batch); err != nil {
		return err
	}
	if err := in.saveKept(r.ID, u.Kept); err != nil {
		return err
	}
	messages := u.Batch.Messages
	shared, err := in.addAnchors(r.key, u.Batch.Anchors)
	if shared || r.unsettled && len(messages) > 0 || slices.ContainsFunc(messages, func(m session.Message) bool { return m.Origin != "" }) {
		in.unsettled = append(in.unsettled, r.key)
	}
	return err
}

// trace notes whether r's transcript still exists, on any machine.
func (in *ingestion) trace(r *row, u *Update) error {
	if u.Found {
		r.SourceMissing = false
	}
	if !u.Missing || r.SourceMissing {
		return nil
	}
	var one int
	onRecord, err := in.one(`SELECT 1 FROM files WHERE stream = ?`, []any{r.ID}, &one)
	r.SourceMissing = !onRecord
	return err
}

// add saves r with b after the messages that it has.
func (in *ingestion) add(r *row, b *session.Batch) error {
	stored := r.Messages
	r.Apply(b, in.now)
	if err := in.absorb(r, stored == 0 && r.Messages > 0); err != nil {
		return err
	}
	if err := in.save(r); err != nil {
		return err
	}
	if err := in.appendMessages(r.key, stored, b.Messages); err != nil {
		return err
	}
	if err := in.countMessages(r, stored, b.Messages, nil); err != nil {
		return err
	}
	return in.indexCalls(r.key, stored, b.Messages)
}

// absorb keeps an MCP process's calls from counting beside the transcript that
// has them too, whichever of the two is read first. begun says that r has just
// got its first messages.
func (in *ingestion) absorb(r *row, begun bool) (err error) {
	if r.JoinedTo != "" {
		var one int
		r.Absorbed, err = in.one(`SELECT 1 FROM sessions WHERE id = ? AND messages > 0`, []any{r.JoinedTo}, &one)
		return err
	}
	if !begun {
		return nil
	}
	joined, err := in.rows(`WHERE joined_to = ? AND joined_to <> ''`, r.ID)
	for _, process := range joined {
		process.Absorbed = true
		if err := in.save(process); err != nil {
			return err
		}
	}
	return err
}

// erase drops r's messages. Its relatives may then own more.
func (in *ingestion) erase(r *row) error {
	if r.key == 0 {
		return nil
	}
	family, err := in.family(r.key)
	if err != nil {
		return err
	}
	in.unsettled = append(in.unsettled, family[1:]...)
	r.ForgetMessages()
	r.unsettled = false
	if err := in.exec(`DELETE FROM anchors WHERE session = ?`, r.key); err != nil {
		return err
	}
	in.noteChange(&r.saved, &r.Record).rewritten = true
	in.pendingFor(r.ID).forgetMessages()
	if err := in.dropChunks(r.key); err != nil {
		return err
	}
	return in.exec(`DELETE FROM calls WHERE session = ?`, r.key)
}
