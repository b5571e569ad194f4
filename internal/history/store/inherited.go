package store

import (
	"cmp"
	"slices"

	"whowaits/internal/session"
)

// parentHolds reports whether the session that s was forked from is in the history, and is
// long enough to have all that s copied.
func (t *tx) parentHolds(s *session.Session) bool {
	return t.exists(`SELECT 1 FROM sessions WHERE id = ? AND listed = 1 AND messages >= ? AND forked_from <> ?`, s.ForkedFrom, s.Inherited, s.ID)
}

// foundElsewhere returns the keys of the messages that a search of all sessions finds in the
// relatives of a fork whose parent is gone: their own, and what an older such fork copied.
func (t *tx) foundElsewhere(key int64, fork *session.Session) (map[uint64]bool, error) {
	members, err := t.family(key)
	if err != nil {
		return nil, err
	}
	keys := map[uint64]bool{}
	for some := range slices.Chunk(members[1:], 16) { // a few at a time, for the memory
		err := t.eachOutline(some, nil, outlines{}, func(r *row, outline []session.Message) {
			if !r.Listed() {
				return
			}
			if t.parentHolds(&r.Session) || cmp.Or(cmp.Compare(r.StartedAt, fork.StartedAt), cmp.Compare(r.ID, fork.ID)) > 0 {
				outline = outline[min(r.Inherited, len(outline)):]
			}
			for i := range outline {
				keys[outline[i].Key] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	delete(keys, 0)
	return keys, nil
}
