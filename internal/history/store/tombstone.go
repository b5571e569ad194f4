package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"whowaits/internal/session"
)

// cause is why a session is kept out of the store.
type cause string

const (
	causeDeleted  cause = "deleted"  // by the user, for good
	causeExpired  cause = "expired"  // until it is resumed, or the period grows
	causeExcluded cause = "excluded" // until its folder is allowed again
)

// tombstone stands where a session is not stored. The zero value is none.
type tombstone struct {
	cause cause
	owner string // the session that it was part of
	// folder is the excluded one. sighted says that no transcript has confirmed it.
	folder  string
	sighted bool
	// lastSeen is when an expired session was last active, at the latest.
	lastSeen session.Time
	// final, which is not stored, says that the session is not to be hidden first.
	final bool
}

// ofPart returns the tombstone for a part of the session that has ts.
func (ts tombstone) ofPart(owner string) tombstone {
	ts.owner = owner
	return ts
}

// tombstone returns what keeps a session out for this machine.
func (t *tx) tombstone(id string) (ts tombstone) {
	t.scan(`SELECT cause, owner, folder, sighted, last_seen FROM tombstones WHERE id = ? AND machine IN ('', ?) ORDER BY machine`,
		[]any{id, t.machine.ID}, (*string)(&ts.cause), &ts.owner, &ts.folder, &ts.sighted, (*int64)(&ts.lastSeen))
	return ts
}

// setTombstone keeps r out. Only a session that expired keeps the user's labels.
func (t *tx) setTombstone(r *row, ts tombstone) {
	var labels []byte
	if ts.cause == causeExpired && r.Labels != (session.Labels{}) {
		encoded, err := json.Marshal(r.Labels)
		t.fail(err)
		labels = encoded
	}
	if ts.cause != causeDeleted && r.saved.Listed() {
		t.commit.Removed = append(t.commit.Removed, Removal{r.ID, onlyCopy(&r.saved), !ts.final})
	}
	// One that was let in only to be turned away again has nothing to be read for.
	t.commit.Readmitted = slices.DeleteFunc(t.commit.Readmitted, func(id string) bool { return id == r.ID })
	t.addTombstone(r.ID, ts, string(labels))
}

// addTombstone stores ts: for every machine if the user deleted the session, and
// otherwise for this one, whose settings it comes of.
func (t *tx) addTombstone(id string, ts tombstone, labels string) {
	machine := t.machine.ID
	if ts.cause == causeDeleted {
		machine = ""
	}
	t.exec(`
		INSERT INTO tombstones (id, machine, cause, owner, folder, sighted, last_seen, filing) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING`, id, machine, string(ts.cause), ts.owner, ts.folder, ts.sighted, ts.lastSeen, labels)
	t.parents = append(t.parents, id)
}

// lift removes this machine's tombstones that a condition selects. What is hidden of those
// sessions comes back, and their transcripts are looked at again.
func (t *tx) lift(condition string, args ...any) {
	var one struct{ id, labels string }
	lifted, err := collect(t, `DELETE FROM tombstones WHERE `+condition+` AND machine = ? RETURNING id, filing`,
		append(args, t.machine.ID), &one, &one.id, &one.labels)
	t.fail(err)
	for _, s := range lifted {
		t.commit.Readmitted, t.parents = append(t.commit.Readmitted, s.id), append(t.parents, s.id)
		t.exec(`DELETE FROM files WHERE stream = ? AND machine = ?`, s.id, t.machine.ID)
		t.exec(`UPDATE originals SET stamp = 0 WHERE machine = ? AND session_id = ?`, t.machine.ID, s.id)
		t.unhide(s.id)
		t.lift(`owner = ? AND owner <> '' AND cause = 'expired'`, s.id)
		if s.labels != "" {
			t.relabel(s.id, s.labels)
		}
	}
}

// relabel gives a session that is coming back its labels, less a group that is gone.
func (t *tx) relabel(id, labels string) {
	r, err := t.rowOrNew(id)
	if errors.Is(err, errDeleted) {
		return
	}
	t.fail(err)
	if err == nil && r.key == 0 { // or else it was only hidden, or another machine has had it since
		t.fail(json.Unmarshal([]byte(labels), &r.Labels))
		t.clearLostGroup(r)
		t.save(r)
	}
}

// clearLostGroup takes r out of its group, if that is gone.
func (t *tx) clearLostGroup(r *row) {
	if r.GroupID != "" && !t.exists(`SELECT 1 FROM session_groups WHERE id = ?`, r.GroupID) {
		r.GroupID = ""
	}
}

// ownerOf returns the id of the session that r is part of, if any.
func ownerOf(r *row, read *session.Details) string {
	return session.Clean(cmp.Or(read.ParentID, read.JoinedTo, r.ParentID))
}
