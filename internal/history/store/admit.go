package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"whowaits/internal/session"
)

// Admits reports whether a session that u gives the details of would be stored. It writes nothing.
func (s *Store) Admits(ctx context.Context, u *Update) (admitted bool, err error) {
	if k := &s.retention; k.Period == 0 && len(k.Excluded) == 0 && u.Batch.Details.ParentID+u.Batch.Details.JoinedTo == "" {
		return true, nil
	}
	err = s.read(ctx, func(t *tx) error {
		r, err := t.row(u.SessionID)
		if errors.Is(err, session.ErrNotFound) {
			r = &row{}
		} else if err != nil {
			return err
		}
		ts, err := (&ingestion{tx: t, now: session.Now()}).judge(&s.retention, r, u)
		admitted = ts.cause == ""
		return err
	})
	if err != nil {
		return false, fmt.Errorf("see whether session %s is kept: %w", u.SessionID, err)
	}
	return admitted, nil
}

// admit returns the row that u extends, or errDeleted if the session is to be kept
// out, in which case it removes what was stored of it.
func (in *ingestion) admit(k *Retention, u *Update) (*row, error) {
	if u.Modified >= k.Cutoff() && k.Period > 0 {
		if err := in.lift(`id = ? AND cause = 'expired'`, u.SessionID); err != nil {
			return nil, err
		}
	}
	r, err := in.rowOrNew(u.SessionID)
	if err == nil {
		err = in.refuseForeign(k, r)
	}
	if err != nil {
		return nil, err
	}
	ts, err := in.judge(k, r, u)
	switch {
	case err != nil:
		return nil, err
	case ts.cause != "":
		return nil, cmp.Or(in.bury(r, ts), errDeleted)
	case r.Messages == 0 && k.Period > 0:
		// Its older parts expired with it, or were read first.
		err = in.lift(`owner = ? AND owner <> '' AND cause = 'expired'`, r.ID)
	}
	return r, err
}

// judge returns the tombstone that r must get, given what u says of it, if any.
func (in *ingestion) judge(k *Retention, r *row, u *Update) (ts tombstone, err error) {
	read := &u.Batch.Details
	owner := ownerOf(r, read)
	if owner != "" {
		if ts, err = in.tombstone(owner); err != nil || ts.cause != "" {
			return ts.ofPart(owner), err
		}
	}
	// A session belongs to the folder that it began in, wherever it goes later.
	if r.Messages == 0 || r.Directory == "" || u.Mode != Append {
		if folder := k.excludes(read.Directory); folder != "" {
			// What a transcript had before it said where it ran was never part of the history.
			unseen := u.Found && r.Messages == 0 && r.Directory == ""
			return tombstone{cause: causeExcluded, owner: owner, folder: folder, final: unseen}, nil
		}
	}
	// Only a session that is new to us is turned away for its age. Expire has the rest.
	last := max(r.LastSeen, u.Batch.Last)
	if !u.Whole || u.Batch.Last == 0 {
		last = max(last, cmp.Or(u.Modified, in.now))
	}
	if r.Messages > 0 || r.PinnedAt != 0 || u.Connected || last >= k.Cutoff() {
		return tombstone{}, nil
	}
	if _, err := in.row(owner); !errors.Is(err, session.ErrNotFound) {
		return tombstone{}, err
	}
	return tombstone{cause: causeExpired, owner: owner, lastSeen: last, final: k.settled(last)}, nil
}

// admitLive returns the row of a session that is, or was just now, running in
// directory, or errDeleted if it is to be kept out.
func (t *tx) admitLive(k *Retention, id, directory string, connected bool) (*row, error) {
	ts, err := t.tombstone(id)
	// A pane that names no session keeps its id when it moves to another folder.
	moved := ts.sighted && ts.owner == "" && directory != "" && k.excludes(directory) == ""
	if moved || ts.cause == causeExpired && connected {
		err = t.lift(`id = ?`, id)
	}
	if err != nil {
		return nil, err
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
	in := ingestion{tx: t, now: session.Now()}
	if err := in.bury(r, tombstone{cause: causeExcluded, folder: folder, sighted: true}); err != nil {
		return nil, err
	}
	return nil, cmp.Or(t.settle(in.unsettled), errDeleted)
}

// refuseForeign returns errDeleted if r is another machine's, and this one's settings
// keep it out.
func (t *tx) refuseForeign(k *Retention, r *row) error {
	if r.Machine.ID == t.machine.ID {
		return nil
	}
	if folder := k.excludes(r.Directory); folder != "" {
		in := ingestion{tx: t, now: session.Now()}
		return cmp.Or(in.bury(r, tombstone{cause: causeExcluded, folder: folder}), t.settle(in.unsettled), errDeleted)
	}
	return t.refuseDeleted(r.ID)
}

// excluded reports whether a session is kept out because of its folder.
func (t *tx) excluded(id string) (bool, error) {
	ts, err := t.tombstone(id)
	return ts.cause == causeExcluded, err
}

// unlessExcluded returns err, unless that only says that a session is excluded.
func (t *tx) unlessExcluded(id string, err error) error {
	if !errors.Is(err, errDeleted) {
		return err
	}
	if out, failure := t.excluded(id); out || failure != nil {
		return failure
	}
	return err
}
