package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// DefaultSource is the source type of a session that was given none.
const DefaultSource = "default"

// FolderList is one list of a folder's sessions: the newest first, and ties by id.
type FolderList struct {
	Directory string
	Archived  bool
	ParentID  string // lists this session's subagents instead of the top level
	// SourceType, unless empty, selects by source. SourceID needs it.
	SourceType, SourceID string

	PinnedFirst, PinnedOnly bool
	GroupID                 string
	Ungrouped               bool // only sessions with no group and no colour
}

// ListPosition is a position on a list.
type ListPosition struct {
	Pinned bool // never set on a list that does not put pinned sessions first
	At     session.Time
	ID     string
}

// PositionOf returns the position of s.
func (l *FolderList) PositionOf(s *session.Session) ListPosition {
	return ListPosition{l.PinnedFirst && s.PinnedAt != 0, s.ShownLastSeen(), s.ID}
}

// Compare is negative if p comes first.
func (p ListPosition) Compare(q ListPosition) int {
	switch {
	case p.Pinned == q.Pinned:
		return cmp.Or(cmp.Compare(q.At, p.At), cmp.Compare(p.ID, q.ID))
	case p.Pinned:
		return -1
	default:
		return 1
	}
}

// FolderFilter selects the sessions that follow a position on a list.
type FolderFilter struct {
	FolderList
	After *ListPosition // nil for the start
	Limit int
	// Live holds the ids of sessions that are listed even if they have done nothing yet.
	Live []string

	// SQLite merges two ranges as it reads them. PostgreSQL would read both whole, and sort.
	limitHalves bool
}

// The columns that a list reads, in the order of listFields. Reading a column
// costs more than finding its row.
const listColumns = `id, last_seen, pinned, directory, parent_id, nested, first_seen, started_at, messages, inherited,
	user_name, name, title, first_prompt, hosted_by, source_type, source_id, pinned_at, group_id, color, archived`

func listFields(s *session.Session) []any {
	return []any{
		&s.ID, (*int64)(&s.LastSeen), new(int64), &s.Directory, &s.ParentID, &s.Nested,
		(*int64)(&s.FirstSeen), (*int64)(&s.StartedAt), &s.Messages, &s.Inherited,
		&s.UserName, &s.Name, &s.Title, &s.FirstPrompt, &s.HostedBy, &s.SourceType, &s.SourceID,
		(*int64)(&s.PinnedAt), &s.GroupID, &s.Color, &s.Archived,
	}
}

// FolderPage returns up to f.Limit sessions, in order. They have their names, times,
// source and labels, and no tally. A group that the folder lacks gives ErrNoGroup.
func (s *Store) FolderPage(ctx context.Context, f FolderFilter) ([]session.Session, error) {
	f.limitHalves = s.database.remote
	sessions, err := get(ctx, s, "list the sessions in "+f.Directory, f.read)
	slices.SortFunc(sessions, func(a, b session.Session) int { return f.PositionOf(&a).Compare(f.PositionOf(&b)) })
	return sessions[:min(len(sessions), f.Limit)], err
}

// read returns a page of the listed sessions, and then the live ones that may belong among them.
func (f *FolderFilter) read(t *tx) ([]session.Session, error) {
	if err := t.needGroup(f.Directory, f.GroupID); err != nil {
		return nil, err
	}
	var s session.Session
	query, args := f.query()
	listed, err := collect(t, query, args, &s, listFields(&s)...)
	if err != nil || len(f.Live) == 0 {
		return listed, err
	}
	live, err := collect(t, `SELECT `+listColumns+` FROM sessions WHERE last_seen = 0 AND id IN (`+marks(len(f.Live))+`)`,
		anys(f.Live), &s, listFields(&s)...)
	return append(listed, slices.DeleteFunc(live, func(s session.Session) bool {
		return !f.holds(&s) || f.After != nil && f.After.Compare(f.PositionOf(&s)) >= 0
	})...), err
}

// query merges the list's pinned sessions with the rest. Each half is a range of
// one index, so that a page costs the same wherever it lies.
func (f *FolderFilter) query() (query string, args []any) {
	var halves []string
	for _, pinned := range []bool{true, false} {
		half := f.conditions().and(`pinned = ?`, pinned)
		switch {
		case !pinned && f.PinnedOnly:
			continue
		case f.After == nil, f.After.Pinned && !pinned:
		case f.PinnedFirst && pinned && !f.After.Pinned:
			half = half.and(`1 = 0`)
		default:
			half = half.and(`last_seen <= ? AND (last_seen < ? OR id > ?)`, f.After.At, f.After.At, f.After.ID)
		}
		part := `SELECT ` + listColumns + ` FROM sessions` + half.where()
		args = append(args, half.args...)
		if f.limitHalves {
			part, args = `SELECT * FROM (`+part+` ORDER BY last_seen DESC, id LIMIT ?) half`, append(args, f.Limit)
		}
		halves = append(halves, part)
	}
	order := `last_seen DESC, id`
	if f.PinnedFirst {
		order = `pinned DESC, ` + order
	}
	return strings.Join(halves, ` UNION ALL `) + ` ORDER BY ` + order + ` LIMIT ?`, append(args, f.Limit)
}

// conditions spells each term as its index does, which is how the planner knows it.
func (l *FolderList) conditions() conditions {
	c := conditions{}.and(`listed = 1 AND directory = ? AND archived = ?`, l.Directory, l.Archived)
	if l.ParentID == "" {
		c = c.and(`nested = 0`)
	} else {
		c = c.and(`parent_id <> '' AND parent_id = ?`, l.ParentID)
	}
	if l.SourceID != "" {
		c = c.and(`source_id <> '' AND source_type = ? AND source_id = ?`, l.SourceType, l.SourceID)
	} else if l.SourceType != "" {
		c = c.and(`COALESCE(NULLIF(source_type, ''), 'default') = ?`, l.SourceType)
	}
	if l.GroupID != "" || l.Ungrouped {
		c = c.and(`COALESCE(NULLIF(group_id, ''), color) = ?`, l.GroupID)
	}
	return c
}

// holds is conditions for a session that no index has, since it is not listed.
func (l *FolderList) holds(s *session.Session) bool {
	return s.Directory == l.Directory && s.Archived == l.Archived && isUnder(l.ParentID, s) &&
		(l.SourceType == "" || l.SourceType == cmp.Or(s.SourceType, DefaultSource)) &&
		(l.SourceID == "" || l.SourceID == s.SourceID) &&
		(l.GroupID == "" && !l.Ungrouped || l.GroupID == cmp.Or(s.GroupID, s.Color)) &&
		(!l.PinnedOnly || s.PinnedAt != 0)
}

// CountInFolder returns how many top-level sessions a folder has.
func (s *Store) CountInFolder(ctx context.Context, dir string) (active, archived int, err error) {
	const count = `(SELECT COUNT(*) FROM sessions WHERE listed = 1 AND nested = 0 AND directory = ? AND archived = ?)`
	err = s.read(ctx, func(t *tx) error {
		_, err := t.one(`SELECT `+count+`, `+count, []any{dir, false, dir, true}, &active, &archived)
		return err
	})
	return active, archived, failedTo("count the sessions in "+dir, err)
}
