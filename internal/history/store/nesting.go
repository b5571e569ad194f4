package store

import (
	"slices"

	"whowaits/internal/session"
)

// subagentOf selects the listed subagents of one session. It is spelled as their indexes have it.
const subagentOf = `listed = 1 AND parent_id <> '' AND parent_id = ?`

// nestingOf returns the Nested and Orphan of s. A subagent whose parent we have never listed could
// not be found but at the top level, and one that the user has filed is looked for there. One whose
// parent any machine keeps out must not stand in for it.
func (t *tx) nestingOf(s *session.Session) (nested, orphan bool) {
	filed := s.PinnedAt != 0 || s.Archived || s.GroupID != ""
	switch {
	case s.ParentID == "" || s.ParentID == s.ID:
		return s.Helper && !filed, false
	case t.exists(`SELECT 1 FROM sessions WHERE id = ? AND listed = 1`, s.ParentID):
		return !filed, false
	case t.exists(`SELECT 1 FROM tombstones WHERE id = ?`, s.ParentID):
		return true, false
	default:
		return s.Helper && !filed, true
	}
}

// placeSubagents moves the subagents of some sessions to the top level, or out of it.
func (t *tx) placeSubagents(parents []string) {
	for some := range slices.Chunk(parents, 256) {
		list, ids := listOf(some)
		subagents, err := t.rows(`WHERE listed = 1 AND parent_id <> '' AND parent_id IN `+list, ids...)
		t.fail(err)
		for _, r := range subagents {
			if nested, orphan := t.nestingOf(&r.Session); nested != r.Nested || orphan != r.Orphan {
				t.save(r)
			}
		}
	}
}

// isUnder reports whether s is on the list of a session's subagents or, with no parent, on the top level.
func isUnder(parent string, s *session.Session) bool {
	if parent == "" {
		return !s.Nested
	}
	return s.ParentID == parent
}
