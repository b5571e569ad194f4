package store

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
	"unique"

	"whowaits/internal/session"
)

const (
	keptWrites     = 1000             // rows of session_writes
	filterIndexTTL = 10 * time.Minute // after its last use
)

// logWrite notes which sessions the transaction has changed, for every daemon's filterIndex.
func (t *tx) logWrite() {
	if len(t.commit.Changes) == 0 {
		return
	}
	var ids []byte
	for i := range t.commit.Changes {
		ids = appendField(ids, t.commit.Changes[i].ID)
	}
	var id int64
	t.scan(`INSERT INTO session_writes (token, sessions) VALUES (?, ?) RETURNING id`, []any{rand.Int64(), ids}, &id)
	if id%100 == 0 {
		t.exec(`DELETE FROM session_writes WHERE id <= ?`, id-keptWrites)
	}
}

// loggedWrite names a row of session_writes. Its random token tells it from the row with the same id in
// a database that was restored or rebuilt.
type loggedWrite struct{ id, token int64 }

// filterIndex holds the top level in memory, where a list's Query is matched and counted without a
// scan of the table. Each use first brings it to the state that the reader's transaction sees.
type filterIndex struct {
	mu      sync.Mutex
	at      loggedWrite
	entries []filterEntry  // one that has left is zero, and so matches nothing
	sieve   sieve          // of the entries' haystacks
	places  map[string]int // in entries, by id
	forget  *time.Timer
}

type filterEntry struct {
	Position
	labelKey
	haystack string
	endedAt  session.Time
}

// filtered is what a filterIndex found.
type filtered struct {
	total        int // connected ones included
	page, pinned newest
}

// indexed reports whether a filterIndex serves f.
func (f *ListFilter) indexed() bool {
	return f.needle().text != "" && f.IDPart == "" && f.Parent == "" && f.Project == "" && f.Changed == ""
}

func (x *filterIndex) find(t *tx, f *ListFilter) (filtered, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.forget == nil {
		x.forget = time.AfterFunc(filterIndexTTL, x.clear)
	}
	x.forget.Reset(filterIndexTTL)
	if err := x.catchUpLocked(t); err != nil {
		x.clearLocked()
		return filtered{}, err
	}
	found := filtered{page: newest{most: f.Limit + 1}, pinned: newest{most: pinnedOnTop}}
	needle := f.needle()
	for i := range x.sieve.candidates(needle.common(), len(x.entries)) {
		e := &x.entries[i]
		if !f.admits(&e.labelKey) || !needle.matches(e.haystack, e.machine) {
			continue
		}
		found.total++
		onPage := (f.Before == nil || f.Before.Compare(e.Position) < 0) && (f.EndedAfter == 0 || e.endedAt <= f.EndedAfter)
		if onPage && found.page.wants(e.Position) && !f.Connected[e.ID] {
			found.page.add(e.Position)
		}
		if e.pinned && found.pinned.wants(e.Position) && !f.Connected[e.ID] {
			found.pinned.add(e.Position)
		}
	}
	return found, nil
}

// admits is labels, for a filterIndex.
func (f *ListFilter) admits(l *labelKey) bool {
	return l.archived == f.Archived && (l.pinned || !f.Pinned) && (f.Group == "" || f.Group == l.group) &&
		(f.Client == nil || *f.Client == l.client) && (f.machines == nil || slices.Contains(f.machines, l.machine))
}

func (x *filterIndex) clear() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.clearLocked()
}

func (x *filterIndex) clearLocked() {
	x.at, x.entries, x.sieve, x.places = loggedWrite{}, nil, sieve{}, map[string]int{}
}

const writesSince = `SELECT id, token, CASE WHEN id > ? THEN sessions END FROM session_writes WHERE id >= ? ORDER BY id`

// rehearse asks, for tx.foresee, what find will ask first.
func (x *filterIndex) rehearse(t *tx) {
	x.mu.Lock()
	defer x.mu.Unlock()
	t.scan(writesSince, []any{x.at.id, x.at.id})
}

// catchUpLocked reads again the sessions that were written since its last use, or all
// of them if the log does not have the write at which it stands.
func (x *filterIndex) catchUpLocked(t *tx) error {
	var w loggedWrite
	var written []byte
	ids, continues := map[string]bool{}, false
	err := t.each(writesSince, []any{x.at.id, x.at.id}, []any{&w.id, &w.token, &written}, func() error {
		if !continues && w != x.at {
			return errEnough
		}
		for u := (unpacker{data: written}); u.more(); {
			ids[string(u.field())] = true
		}
		x.at, continues = w, true
		return nil
	})
	if err != nil {
		return err
	}
	if !continues {
		x.clearLocked()
		if _, err := t.one(`SELECT id, token FROM session_writes ORDER BY id DESC LIMIT 1`, nil, &x.at.id, &x.at.token); err != nil {
			return err
		}
		return x.readLocked(t, conditions{})
	}
	for some := range slices.Chunk(slices.Collect(maps.Keys(ids)), 512) {
		for _, id := range some {
			if i, found := x.places[id]; found {
				x.putLocked(i, filterEntry{})
			}
		}
		list, args := listOf(some)
		if err := x.readLocked(t, conditions{}.and(`id IN `+list, args...)); err != nil {
			return err
		}
	}
	return nil
}

func (x *filterIndex) readLocked(t *tx, which conditions) error {
	var e filterEntry
	var onTop bool
	var read []filterEntry
	// As a condition, onTop would make the planner go through a list's index.
	err := t.each(`SELECT listed * (1 - nested), id, last_seen, ended_at, haystack, archived, pinned, group_id, client, machine FROM sessions`+which.where(), which.args,
		[]any{&onTop, &e.ID, (*int64)(&e.LastSeen), (*int64)(&e.endedAt), &e.haystack, &e.archived, &e.pinned, &e.group, &e.client, &e.machine}, func() error {
			if onTop {
				e.client, e.machine = unique.Make(e.client).Value(), unique.Make(e.machine).Value()
				read = append(read, e)
			}
			return nil
		})
	// The newest go last, where find begins, so that it seldom has to change its page.
	slices.SortFunc(read, func(a, b filterEntry) int { return b.Compare(a.Position) })
	x.entries = slices.Grow(x.entries, len(read))
	for _, e := range read {
		if _, found := x.places[e.ID]; !found {
			x.places[e.ID], x.entries = len(x.entries), append(x.entries, filterEntry{})
		}
		x.putLocked(x.places[e.ID], e)
	}
	return err
}

func (x *filterIndex) putLocked(i int, e filterEntry) {
	x.sieve.replace(i, x.entries[i].haystack, e.haystack)
	x.entries[i] = e
}

// newest keeps the first few of the positions that it is given, in the list's order.
type newest struct {
	most int
	kept []Position
}

func (n *newest) wants(p Position) bool {
	return len(n.kept) < n.most || p.Compare(n.kept[n.most-1]) < 0
}

func (n *newest) add(p Position) {
	at, _ := slices.BinarySearchFunc(n.kept, p, Position.Compare)
	n.kept = slices.Insert(n.kept[:min(len(n.kept), n.most-1)], at, p)
}

// conditions selects their sessions.
func (n *newest) conditions() conditions {
	ids := []string{""} // a list cannot be empty
	for _, p := range n.kept {
		ids = append(ids, p.ID)
	}
	list, args := listOf(ids)
	return conditions{}.and(`id IN `+list, args...)
}
