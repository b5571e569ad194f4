package ingest

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whowaits/internal/session"
)

// What one patrol may cost, however large the history is.
const (
	recentFor     = time.Hour
	recentLimit   = 128
	patrolFolders = 256 // polled folders whose times are compared
	patrolFiles   = 800 // files in polled folders that are looked at
	patrolListed  = 32  // files in the folders that are listed again, whether polled or not
	// walkTime ends a walk on a disk that is slow to answer, such as another machine's.
	walkTime = 100 * time.Millisecond
)

// walk is what is left of an endless walk over the folders.
type walk struct {
	left []*folder
	debt int // by how much a large folder took it over its budget
}

// checkSessions looks at the files of the sessions with these ids, and moves
// them to the head of the queue.
func (t *tree) checkSessions(ids map[string]bool) {
	unfound := false
	for id := range ids {
		files := slices.Clone(t.streams[id])
		if len(files) == 0 {
			unfound = true
			files = t.unreadOf(id)
		}
		for _, f := range files {
			if f.database != nil && f.unfinished() {
				f.modified, f.database.active[f] = session.Now(), true // however long its turn has stood still
			}
			t.check(f)
			if f.lane == backlog {
				t.queue.push(f, urgent)
			}
		}
	}
	if unfound {
		t.compareRoots() // an agent's first session creates its folder
	}
}

// unreadOf returns a session's files in the backlog, which are known only by their paths:
// its own, and the newer ones in its folder.
func (t *tree) unreadOf(id string) (files []*file) {
	for _, f := range slices.Backward(t.queue.files[backlog]) {
		if !strings.Contains(f.path, id) {
			continue
		}
		if f.lane == backlog {
			files = append(files, f)
		}
		if strings.Contains(filepath.Base(f.path), id) {
			break
		}
	}
	return files
}

// hasten moves the unread transcript of the session that f is part of to the head of the
// queue, and reports whether there was one.
func (t *tree) hasten(owner string, f *file) (found bool) {
	if owner == "" || len(t.streams[owner]) > 0 {
		return false
	}
	for _, other := range slices.Concat(t.queue.files[urgent], t.queue.files[backlog]) {
		if other != f && other.lane != notQueued && strings.Contains(filepath.Base(other.path), owner) {
			t.queue.push(other, urgent)
			found = true
		}
	}
	return found
}

func (t *tree) compareRoots() {
	for _, root := range t.roots {
		t.compare(root)
	}
}

func (t *tree) markRecent(f *file) {
	t.recent[f] = true
	if len(t.recent) <= 2*recentLimit {
		return
	}
	newestFirst := slices.SortedFunc(maps.Keys(t.recent), func(a, b *file) int { return cmp.Compare(b.modified, a.modified) })
	for _, old := range newestFirst[recentLimit:] {
		delete(t.recent, old)
	}
}

// patrol finds the changes that raised no event: first where they are likely,
// and bit by bit everywhere.
func (t *tree) patrol() {
	for f := range t.recent {
		if !f.isRecent() {
			delete(t.recent, f)
		}
		t.check(f)
		t.compare(f.folder)
	}
	t.compareRoots()
	t.walk(&t.toList, patrolListed, func(d *folder) int {
		t.list(d)
		return 4 + len(d.files)
	})
	if !t.polls() {
		return
	}
	t.walk(&t.toCompare, patrolFolders, func(d *folder) int {
		if !t.isPolled(d) {
			return 0
		}
		t.compare(d)
		return 1
	})
	t.walk(&t.toCheck, patrolFiles, func(d *folder) int {
		if !t.isPolled(d) {
			return 0
		}
		for _, f := range d.files {
			t.check(f)
		}
		return len(d.files)
	})
}

// isPolled reports whether d may change with no event.
func (t *tree) isPolled(d *folder) bool { return !t.watches.watched[d] || d.log.shared }

// polls reports whether any folder that exists is polled.
func (t *tree) polls() bool {
	unwatched, shared := len(t.folders)-len(t.watches.watched), false
	for _, root := range t.roots {
		if root.info == nil {
			unwatched--
		} else if root.log.shared {
			shared = true
		}
	}
	t.beyondLimit.Store(unwatched > 0 && t.watches.watcher != nil && len(t.watches.watched) >= t.watches.limit)
	return unwatched > 0 || shared
}

// listAll finds what events that were lost were about.
func (t *tree) listAll() {
	for _, d := range slices.Collect(maps.Values(t.folders)) {
		if t.folders[d.path] == d {
			t.list(d)
		}
	}
}

// compare lists a polled folder again if its entries may have changed. A root is compared even if
// it is watched, since no event tells that a disk was mounted or unmounted there, or above it.
func (t *tree) compare(d *folder) {
	polled := t.isPolled(d)
	if !polled && d.parent != nil || t.folders[d.path] != d {
		return
	}
	info, err := os.Stat(d.path)
	switch {
	case d.parent == nil && d.info == nil && errors.Is(err, fs.ErrNotExist):
		d.log.client.clearProblem(d.path)
	case err != nil || !info.ModTime().Equal(d.modified) || d.parent == nil && !os.SameFile(info, d.info):
		t.list(d)
	case polled && time.Since(d.modified).Abs() < 2*closeWatch*wideWatch: // two changes can share a modification time
		t.list(d)
	}
}

// walk visits folders until their costs reach budget. When none is left, the next
// call starts over.
func (t *tree) walk(w *walk, budget int, visit func(*folder) int) {
	if len(w.left) == 0 {
		// Always in one order, or a folder could come first in one lap and last in the next.
		w.left = slices.SortedFunc(maps.Values(t.folders), func(a, b *folder) int { return strings.Compare(a.path, b.path) })
	}
	budget -= w.debt
	for began := time.Now(); budget > 0 && len(w.left) > 0 && time.Since(began) < t.walkTime; {
		d := w.left[0]
		w.left = w.left[1:]
		if t.folders[d.path] == d {
			budget -= visit(d)
		}
	}
	w.debt = max(-budget, 0)
}
