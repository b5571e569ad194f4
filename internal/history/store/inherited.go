package store

import (
	"cmp"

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
	for _, member := range members[1:] {
		relatives, err := t.rows(`WHERE key = ? AND listed = 1`, member)
		if err != nil {
			return nil, err
		}
		for _, r := range relatives {
			outline, err := t.outline(r)
			if err != nil {
				return nil, err
			}
			if t.parentHolds(&r.Session) || cmp.Or(cmp.Compare(r.StartedAt, fork.StartedAt), cmp.Compare(r.ID, fork.ID)) > 0 {
				outline = outline[min(r.Inherited, len(outline)):]
			}
			for i := range outline {
				keys[outline[i].Key] = true
			}
		}
	}
	delete(keys, 0)
	return keys, nil
}
