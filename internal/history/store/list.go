package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"whowaits/internal/session"
)

// ListFilter selects one page of sessions.
type ListFilter struct {
	Limit  int
	Before *Position // nil for the first page
	Client *string   // nil for any
	Query  string    // a part of the title, directory, project, agent or workspace, whatever its case and accents
	IDPart string    // a substring of the id
	Parent string    // lists this session's subagents instead of the top level
	// Archived lists the archived sessions instead of the others.
	Archived bool
	Pinned   bool   // only those that are pinned
	Group    string // only the members of the group with this id
	// Project is a project's path, or else any folder or the last parts of one, with those below it.
	Project string
	// Changed is a file's whole path or its last parts: only the sessions that edited it.
	Changed string
	// Machine is an id or a name. It narrows Page.Clients too.
	Machine string
	// Connected holds the ids of the connected sessions, which are listed apart.
	Connected map[string]bool
	// EndedAfter, unless zero, leaves out sessions that ended later: they were
	// listed as connected when this pass over the pages began.
	EndedAfter session.Time

	asker    string // the machine whose home a Query's ~ is
	machines machineSet
	editors  *editors
	project  folderMatch
}

// Position is where a session comes in the order of the list.
type Position struct {
	LastSeen session.Time
	ID       string
}

// PositionOf returns the position of s.
func PositionOf(s *session.Session) Position { return Position{s.LastSeen, s.ID} }

// Compare is negative if p comes first in the list, which has the newest on top.
func (p Position) Compare(q Position) int {
	if p.LastSeen != q.LastSeen {
		return cmp.Compare(q.LastSeen, p.LastSeen)
	}
	return cmp.Compare(q.ID, p.ID)
}

// Page is one page of sessions, with the figures that go beside it. Its sessions
// have only what a list shows: see listedFields.
type Page struct {
	Connected []session.Session // all that match, in order, on the first page
	// Pinned holds the latest pinned sessions among all those that Total counts. It is
	// filled on the first page, unless the filter is for pinned sessions only.
	Pinned   []session.Session
	Sessions []session.Session
	More     bool
	Total    int // matching sessions that are not connected
	Clients  []ClientCount
	Edits    map[string]Edit // with Changed: each session's latest edit of that file, by id
}

// ClientCount is a ClientTotal with its connected sessions.
type ClientCount struct {
	ClientTotal
	Connected int
	// Archived and ArchivedConnected are the parts of Sessions and Connected that only the archived list has.
	Archived, ArchivedConnected int
}

// pinnedOnTop is the most sessions that Page.Pinned holds.
const pinnedOnTop = 20

const (
	selectSessions = `SELECT ` + sessionColumns + `, ` + machineName + ` FROM sessions`
	newestFirst    = ` ORDER BY last_seen DESC, id DESC LIMIT ? + 0`
)

// List returns one page, most recent first.
func (s *Store) List(ctx context.Context, f ListFilter) (Page, error) {
	f.asker = s.machine.ID
	return get(ctx, s, "list sessions", func(t *tx) (Page, error) {
		f.editors = t.editorsOf(f.Changed)
		page, err := t.list(f, &s.filterIndex)
		page.Edits = t.latestEdits(f.editors, &page)
		return page, cmp.Or(err, t.err)
	})
}

func (t *tx) list(f ListFilter, index *filterIndex) (page Page, err error) {
	narrow := func() {
		f.machines, err = t.machinesNamed(f.Machine)
		f.project = t.matchProject(f.Project)
	}
	t.foresee(func() {
		narrow()
		if f.indexed() {
			index.rehearse(t)
		}
	})
	narrow()
	var found filtered
	if err == nil && f.indexed() {
		found, err = index.find(t, &f)
	}
	if err != nil {
		return page, err
	}
	read := t.lastly
	if f.editors != nil { // their edits are read next
		read = t.together
	}
	read(func() {
		page, err = t.readPage(f, &found)
		t.fail(t.nameMachines(&page))
	})
	return page, err
}

// readPage makes no query that depends on another's rows. found is what a filterIndex says, if one serves f.
func (t *tx) readPage(f ListFilter, found *filtered) (page Page, err error) {
	matching := f.conditions()
	totals, err := t.totals(f.machines)
	if err != nil {
		return page, err
	}
	archived, err := t.archivedByClient(f.machines)
	if err != nil {
		return page, err
	}
	for _, total := range totals {
		page.Clients = append(page.Clients, ClientCount{ClientTotal: total, Archived: archived[total.Client]})
	}
	pinned := matching.and(`pinned = 1`)
	if f.indexed() {
		page.Total, matching, pinned = found.total, found.page.conditions(), found.pinned.conditions()
	} else {
		page.Total, err = t.count(&f, matching, page.Clients)
	}
	if err != nil {
		return page, err
	}
	if len(f.Connected) > 0 {
		list, ids := listOf(slices.Sorted(maps.Keys(f.Connected)))
		if err := t.setApart(&page, &f, f.machines.narrow(conditions{}.and(`id IN `+list, ids...), `machine`)); err != nil {
			return page, err
		}
		if f.Before == nil { // most of them lie at its top, and are cheaper to pass over unread
			matching = matching.and(`id NOT IN `+list, ids...)
		}
	}
	// The most connected come first, then the most recent.
	slices.SortFunc(page.Clients, func(a, b ClientCount) int {
		return cmp.Or(cmp.Compare(b.Connected, a.Connected), cmp.Compare(b.LastSeen, a.LastSeen), cmp.Compare(a.Client, b.Client))
	})
	if page.Total == 0 && !t.ahead.rehearsing {
		return page, nil
	}
	page.Sessions, page.More, err = t.page(&f, matching)
	if err != nil || f.Before != nil || f.Pinned {
		return page, err
	}
	if !t.remote && !t.exists(`SELECT 1 FROM sessions WHERE pinned = 1 LIMIT 1`) { // far cheaper than asking for every column
		return page, nil
	}
	page.Pinned, _, err = t.page(&ListFilter{Limit: pinnedOnTop, Connected: f.Connected}, pinned)
	return page, err
}

func (f *ListFilter) conditions() conditions {
	matching := f.labels()
	if f.Parent == "" { // as arguments, these would have SQLite plan again at each call; so would a bare LIMIT ?
		matching = matching.and(`listed = 1 AND nested = 0`)
	} else {
		matching = matching.and(subagentOf, f.Parent)
	}
	matching = f.needle().narrow(matching)
	if f.IDPart != "" {
		matching = matching.and(`instr(id, ?) > 0`, f.IDPart)
	}
	return f.project.narrowList(f.editors.narrow(matching))
}

// inArchiveToo reports whether f looks for an id, which must be found in the archive too.
func (f *ListFilter) inArchiveToo() bool { return f.IDPart != "" && !f.Archived }

// labels returns the conditions that sessions and filing_totals share. Each is
// spelled as its index has it, which is how the planner knows it.
func (f *ListFilter) labels() conditions {
	c := f.machines.narrow(conditions{}, `machine`)
	if !f.inArchiveToo() {
		c = c.and(`archived = ?`, f.Archived)
	}
	if f.Pinned {
		c = c.and(`pinned = 1`)
	}
	if f.Group != "" {
		c = c.and(`group_id <> '' AND group_id = ?`, f.Group)
	}
	if f.Client != nil {
		c = c.and(`client = ?`, *f.Client)
	}
	return c
}

func (f *ListFilter) matches(s *session.Session) bool {
	return isUnder(f.Parent, s) && (f.Client == nil || *f.Client == s.Client) &&
		(f.inArchiveToo() || s.Archived == f.Archived) && (!f.Pinned || s.PinnedAt != 0) && (f.Group == "" || f.Group == s.GroupID) &&
		(f.Query == "" || f.needle().matches(haystack(s), s.Machine.ID)) && strings.Contains(s.ID, f.IDPart) && f.project.matches(s)
}

// setApart takes the connected sessions out of a page's total and adds them to its clients.
// Only a first page lists them, so the others do not read their rows.
func (t *tx) setApart(page *Page, f *ListFilter, connected conditions) error {
	matching := f.conditions()
	var c ClientCount
	var counted int
	err := t.each(`
		SELECT client, SUM(1 - nested), SUM((1 - nested) * archived), SUM((1 - nested) * (1 - listed)), MAX(COALESCE(NULLIF(last_seen, 0), first_seen)),
			SUM(CASE WHEN `+strings.Join(matching.parts, ` AND `)+` THEN 1 ELSE 0 END)
		FROM sessions`+connected.where()+` GROUP BY client`, append(matching.args, connected.args...),
		[]any{&c.Client, &c.Connected, &c.ArchivedConnected, &c.Sessions, &c.LastSeen, &counted}, func() error {
			i := slices.IndexFunc(page.Clients, func(other ClientCount) bool { return other.Client == c.Client })
			if i < 0 {
				page.Clients = append(page.Clients, c)
			} else {
				total := &page.Clients[i]
				total.Connected, total.ArchivedConnected = c.Connected, c.ArchivedConnected
				total.Sessions, total.LastSeen = total.Sessions+c.Sessions, max(total.LastSeen, c.LastSeen)
			}
			page.Total -= counted
			return nil
		})
	if err != nil || f.Before != nil {
		return err
	}
	connected = f.editors.narrow(connected)
	var s session.Session
	page.Connected = make([]session.Session, 0, len(f.Connected))
	err = t.each(selectListed+connected.where(), connected.args, listedFields(&s), func() error {
		if f.matches(&s) {
			page.Connected = append(page.Connected, s)
		}
		return nil
	})
	slices.SortFunc(page.Connected, func(a, b session.Session) int {
		return Position{a.ShownLastSeen(), a.ID}.Compare(Position{b.ShownLastSeen(), b.ID})
	})
	return err
}

// count returns how many listed sessions match. The totals know only labels; the rest needs a scan.
func (t *tx) count(f *ListFilter, matching conditions, totals []ClientCount) (n int, err error) {
	if f.IDPart != "" || f.Parent != "" || f.Project != "" || f.Changed != "" {
		_, err = t.one(`SELECT COUNT(*) FROM sessions`+matching.where(), matching.args, &n)
		return n, err
	}
	if f.Archived || f.Pinned || f.Group != "" {
		return t.countLabelled(f)
	}
	for _, total := range totals {
		if f.Client == nil || *f.Client == total.Client {
			n += total.Sessions - total.Archived
		}
	}
	return n, nil
}
