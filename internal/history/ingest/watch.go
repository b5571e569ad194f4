package ingest

import (
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// watcher is the part of fsnotify.Watcher that names folders.
type watcher interface {
	Add(path string) error
	Remove(path string) error
	Close() error
}

// watches keeps every folder under watch or, beyond its limit, those that changed last. Events
// only make us faster: the patrol finds every change without them.
type watches struct {
	limit    int
	watcher  watcher // nil when there is none
	events   <-chan fsnotify.Event
	failures <-chan error
	watched  map[*folder]bool
	floor    time.Time // at the limit, a folder that last changed before this gets no watch
}

func (w *watches) open() {
	w.watched = map[*folder]bool{}
	if w.limit == 0 || w.watcher != nil {
		return
	}
	inner, err := fsnotify.NewBufferedWatcher(256)
	if err != nil {
		w.giveUp(err)
		return
	}
	w.watcher, w.events, w.failures = inner, inner.Events, inner.Errors
}

func (w *watches) close() {
	if w.watcher != nil {
		_ = w.watcher.Close()
	}
	w.watcher, w.events, w.failures = nil, nil, nil
	clear(w.watched)
}

// giveUp returns every watch, since the agents may need them more than we do.
func (w *watches) giveUp(err error) {
	slog.Warn("cannot watch for file changes, so polling instead; new sessions may show a few seconds later", "error", err)
	w.close()
}

func (w *watches) add(d *folder) {
	if w.watcher == nil {
		return
	}
	if !w.watched[d] && len(w.watched) >= w.limit {
		if d.parent != nil && !d.modified.After(w.floor) {
			return
		}
		var stalest *folder
		for other := range w.watched {
			if other.parent != nil && (stalest == nil || other.modified.Before(stalest.modified)) {
				stalest = other
			}
		}
		if stalest == nil {
			return
		}
		w.floor = stalest.modified
		if d.parent != nil && !d.modified.After(w.floor) {
			return
		}
		w.remove(stalest)
	}
	// Adding again costs little, and covers a folder that was replaced.
	switch err := w.watcher.Add(d.path); {
	case err == nil:
		w.watched[d] = true
	case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
		w.giveUp(err)
	}
}

func (w *watches) remove(d *folder) {
	if w.watched[d] {
		delete(w.watched, d)
		_ = w.watcher.Remove(d.path) // a deleted folder has lost its watch already
	}
}

// drain returns the paths of the events that are waiting, each once.
func (w *watches) drain() []string {
	paths := make([]string, len(w.events))
	for i := range paths {
		paths[i] = (<-w.events).Name
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
