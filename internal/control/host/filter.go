package host

import (
	"slices"
	"sync"

	"whowaits/internal/session"
)

// WithoutChildren returns a sink for the other feeds, and is called once. It drops what our own
// children say through their status files, locks and hooks: the Host knows better, and an agent
// may keep a session loaded after we have closed it.
func (h *Host) WithoutChildren(sink session.Sink) session.Sink {
	h.filter.mu.Lock()
	defer h.filter.mu.Unlock()
	h.filter.Sink, h.filter.owns = sink, h.Owns
	return h.filter
}

// childFilter knows our children by their pids. A lock has none on macOS and Windows, and
// is ours if it is on a session that a child has loaded, from then until it is let go.
type childFilter struct {
	session.Sink
	owns func(pid int) bool

	mu     sync.Mutex // held while the Sink is told, and taken under the Host's lock
	loaded map[string]int
	feeds  map[string]*filteredFeed
}

type filteredFeed struct {
	all  []session.Observation // what it last said
	ours map[holder]bool       // a process's last words may be read after its end
}

// holder is a process, or else one taking of a lock.
type holder struct {
	pid       int
	sessionID string
	since     session.Time
}

func newChildFilter() *childFilter {
	return &childFilter{loaded: map[string]int{}, feeds: map[string]*filteredFeed{}}
}

func isLockWithoutPID(o session.Observation) bool {
	return o.PID == 0 && o.Source == session.SourceProcess
}

func (f *childFilter) Rebuild(feed string, all []session.Observation) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Sink.Rebuild(feed, f.filterLocked(feed, all))
}

func (f *childFilter) Update(feed string, all []session.Observation) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Sink.Update(feed, f.filterLocked(feed, all))
}

// claim says that a child has a session loaded, until release. The child locks a new
// session before it tells us the id, so that lock may have been passed on already.
func (f *childFilter) claim(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loaded[id]++
	for name, feed := range f.feeds {
		if slices.ContainsFunc(feed.all, func(o session.Observation) bool { return o.SessionID == id && isLockWithoutPID(o) }) {
			f.Sink.Update(name, f.filterLocked(name, feed.all))
		}
	}
}

func (f *childFilter) release(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loaded[id]--
	if f.loaded[id] == 0 {
		delete(f.loaded, id)
	}
}

func (f *childFilter) filterLocked(name string, all []session.Observation) []session.Observation {
	var before map[holder]bool
	if feed := f.feeds[name]; feed != nil {
		before = feed.ours
	}
	feed := &filteredFeed{all: slices.Clone(all), ours: map[holder]bool{}}
	f.feeds[name] = feed
	return slices.DeleteFunc(slices.Clone(all), func(o session.Observation) bool {
		if o.Source == session.SourceReport { // a job that a child has started is not that child's session
			return false
		}
		by, lock := holder{pid: o.PID}, isLockWithoutPID(o)
		if lock {
			by.sessionID, by.since = o.SessionID, o.HeldSince
		}
		if before[by] || lock && f.loaded[o.SessionID] > 0 || o.PID != 0 && f.owns(o.PID) {
			feed.ours[by] = true
		}
		return feed.ours[by]
	})
}
