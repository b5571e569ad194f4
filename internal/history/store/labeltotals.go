package store

import "whowaits/internal/session"

// labelKey is one combination of labels, as the totals count it. The zero value is not counted.
type labelKey struct {
	archived, pinned bool
	group, client    string
	machine          string
}

func labelKeyOf(s *session.Session) labelKey {
	f := labelKey{archived: s.Archived, pinned: s.PinnedAt != 0, group: s.GroupID}
	if f == (labelKey{}) || !s.Listed() || s.ParentID != "" {
		return labelKey{}
	}
	f.client, f.machine = s.Client, s.Machine.ID
	return f
}

func (t *tx) moveLabelTotals(from, to *session.Session) {
	was, is := labelKeyOf(from), labelKeyOf(to)
	if was == is {
		return
	}
	t.addLabelled(was, -1)
	t.addLabelled(is, 1)
}

func (t *tx) addLabelled(f labelKey, n int) {
	if f == (labelKey{}) {
		return
	}
	t.exec(`
		INSERT INTO filing_totals AS t (archived, pinned, group_id, client, machine, sessions) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (archived, pinned, group_id, client, machine) DO UPDATE SET sessions = t.sessions + excluded.sessions`,
		f.archived, f.pinned, f.group, f.client, f.machine, n)
	t.exec(`DELETE FROM filing_totals WHERE archived = ? AND pinned = ? AND group_id = ? AND client = ? AND machine = ? AND sessions = 0`,
		f.archived, f.pinned, f.group, f.client, f.machine)
}

// countLabelled returns how many listed top-level sessions have the labels that f asks for, of
// which there must be one at least.
func (t *tx) countLabelled(f *ListFilter) (n int, err error) {
	matching := f.labels()
	_, err = t.one(`SELECT COALESCE(SUM(sessions), 0) FROM filing_totals`+matching.where(), matching.args, &n)
	return n, err
}
