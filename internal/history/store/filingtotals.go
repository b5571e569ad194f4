package store

import "whowaits/internal/session"

// filed is one way to be filed, as the totals count it. The zero value is not counted.
type filed struct {
	archived, pinned bool
	group, client    string
	machine          string
}

func filedOf(s *session.Session) filed {
	f := filed{archived: s.Archived, pinned: s.PinnedAt != 0, group: s.GroupID}
	if f == (filed{}) || !s.Listed() || s.ParentID != "" {
		return filed{}
	}
	f.client, f.machine = s.Client, s.Machine.ID
	return f
}

func (t *tx) moveFilingTotals(from, to *session.Session) error {
	was, is := filedOf(from), filedOf(to)
	if was == is {
		return nil
	}
	if err := t.addFiled(was, -1); err != nil {
		return err
	}
	return t.addFiled(is, 1)
}

func (t *tx) addFiled(f filed, n int) error {
	if f == (filed{}) {
		return nil
	}
	if err := t.exec(`
		INSERT INTO filing_totals AS t (archived, pinned, group_id, client, machine, sessions) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (archived, pinned, group_id, client, machine) DO UPDATE SET sessions = t.sessions + excluded.sessions`,
		f.archived, f.pinned, f.group, f.client, f.machine, n); err != nil {
		return err
	}
	return t.exec(`DELETE FROM filing_totals WHERE archived = ? AND pinned = ? AND group_id = ? AND client = ? AND machine = ? AND sessions = 0`,
		f.archived, f.pinned, f.group, f.client, f.machine)
}

// countFiled returns how many listed top-level sessions are filed as f asks, which
// must be in some way.
func (t *tx) countFiled(f *ListFilter) (n int, err error) {
	matching := f.filing()
	_, err = t.one(`SELECT COALESCE(SUM(sessions), 0) FROM filing_totals`+matching.where(), matching.args, &n)
	return n, err
}
