package ingest

import (
	"cmp"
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
	patrolFolders = 256 // unwatched folders whose times are compared
	patrolFiles   = 256 // files in the folders that are listed again
	watchedWeight = 8   // how many of those a file counts as, if its folder is watched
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
	t.walk(&t.toCompare, patrolFolders, func(d *folder) int {
		if t.watches.watched[d] {
			return 0
		}
		t.compare(d)
		return 1
	})
	t.walk(&t.toList, patrolFiles, func(d *folder) int {
		t.list(d)
		if t.watches.watched[d] {
			return watchedWeight * (4 + len(d.files))
		}
		return 4 + len(d.files)
	})
}

// compare lists an unwatched folder again if its entries may have changed.
func (t *tree) compare(d *folder) {
	if t.watches.watched[d] || t.folders[d.path] != d {
		return
	}
	// Two changes can share a modification time, so a fresh one proves nothing.
	info, err := os.Stat(d.path)
	if err != nil || !info.ModTime().Equal(d.modified) || time.Since(d.modified).Abs() < 2*closeWatch*wideWatch {
		t.list(d)
	}
}

// walk visits folders until their costs reach budget. When none is left, the next
// call starts over.
func (t *tree) walk(w *walk, budget int, visit func(*folder) int) {
	if len(w.left) == 0 {
		w.left = slices.Collect(maps.Values(t.folders))
	}
	budget -= w.debt
	for budget > 0 && len(w.left) > 0 {
		d := w.left[0]
		w.left = w.left[1:]
		if t.folders[d.path] == d {
			budget -= visit(d)
		}
	}
	w.debt = max(-budget, 0)
}
