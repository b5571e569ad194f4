package store

import (
	"cmp"
	"context"
)

// Admits reports whether a session that u gives the details of would be stored. It writes nothing.
func (s *Store) Admits(ctx context.Context, u *Update) (bool, error) {
	if k := &s.retention; k.Period == 0 && len(k.Excluded) == 0 && u.Batch.Details.ParentID+u.Batch.Details.JoinedTo == "" {
		return true, nil
	}
	return get(ctx, s, "see whether session "+u.SessionID+" is kept", func(t *tx) (bool, error) {
		r, err := t.rowOrBlank(u.SessionID)
		if err != nil {
			return false, err
		}
		return t.judge(&s.retention, r, u).cause == "", nil
	})
}

// admit returns the row that u extends, or errDeleted if the session is to be kept
// out, in which case it removes what was stored of it.
func (t *tx) admit(k *Retention, u *Update) (*row, error) {
	if u.Modified >= k.Cutoff() && k.Period > 0 {
		t.liftIfAny(expiredItself, u.SessionID)
	}
	r, err := t.rowOrNew(u.SessionID)
	if err == nil {
		err = t.refuseForeign(k, r)
	}
	if err != nil {
		return nil, err
	}
	if ts := t.judge(k, r, u); ts.cause != "" {
		t.bury(r, ts)
		return nil, errDeleted
	}
	if r.Messages == 0 && k.Period > 0 {
		// Its older parts expired with it, or were read first.
		t.liftIfAny(expiredParts, r.ID)
	}
	return r, nil
}

// The tombstones of a session that has expired, and those of its parts.
const (
	expiredItself = `id = ? AND cause = 'expired'`
	expiredParts  = `owner = ? AND owner <> '' AND cause = 'expired'`
)

// liftIfAny is lift behind a query, which can be foreseen.
func (t *tx) liftIfAny(condition, id string) {
	if t.exists(`SELECT 1 FROM tombstones WHERE `+condition+` LIMIT 1`, id) {
		t.lift(condition, id)
	}
}

// judge returns the tombstone that r must get, given what u says of it, if any.
func (t *tx) judge(k *Retention, r *row, u *Update) tombstone {
	read := &u.Batch.Details
	owner := ownerOf(r, read)
	if owner != "" {
		if ts := t.tombstone(owner); ts.cause != "" {
			return ts.ofPart(owner)
		}
	}
	// A session belongs to the folder that it began in, wherever it goes later.
	if r.Messages == 0 || r.Directory == "" || u.Mode != Append {
		if folder := k.excludes(read.Directory); folder != "" {
			// What a transcript had before it said where it ran was never part of the history.
			unseen := u.Found && r.Messages == 0 && r.Directory == ""
			return tombstone{cause: causeExcluded, owner: owner, folder: folder, final: unseen}
		}
	}
	// Only a session that is new to us is turned away for its age. Expire has the rest.
	last := max(r.LastSeen, u.Batch.Last)
	if !u.Whole || u.Batch.Last == 0 {
		last = max(last, cmp.Or(u.Modified, t.now))
	}
	if r.Messages > 0 || r.PinnedAt != 0 || u.Connected || last >= k.Cutoff() {
		return tombstone{}
	}
	if t.exists(`SELECT 1 FROM sessions WHERE id = ?`, owner) {
		return tombstone{}
	}
	return tombstone{cause: causeExpired, owner: owner, lastSeen: last, final: k.settled(last)}
}

// admitLive returns the row of a session that is, or was just now, running in
// directory, or errDeleted if it is to be kept out.
func (t *tx) admitLive(k *Retention, id, directory string, connected bool) (*row, error) {
	ts := t.tombstone(id)
	// A pane that names no session keeps its id when it moves to another folder.
	moved := ts.sighted && ts.owner == "" && directory != "" && k.excludes(directory) == ""
	if moved || ts.cause == causeExpired && connected {
		t.lift(`id = ?`, id)
	}
	r, err := t.rowOrNew(id)
	if err == nil {
		err = t.refuseForeign(k, r)
	}
	if err != nil || r.Messages > 0 && r.Directory != "" {
		return r, err
	}
	folder := k.excludes(directory)
	if folder == "" {
		return r, nil
	}
	t.bury(r, tombstone{cause: causeExcluded, folder: folder, sighted: true})
	return nil, errDeleted
}

// refuseForeign returns errDeleted if r is another machine's, and this one's settings
// keep it out.
func (t *tx) refuseForeign(k *Retention, r *row) error {
	if r.Machine.ID == t.machine.ID {
		return nil
	}
	if folder := k.excludes(r.Directory); folder != "" {
		t.bury(r, tombstone{cause: causeExcluded, folder: folder})
		return errDeleted
	}
	return t.refuseDeleted(r.ID)
}

// excluded reports whether a session is kept out because of its folder.
func (t *tx) excluded(id string) bool { return t.tombstone(id).cause == causeExcluded }
