package host

import (
	"slices"
	"sync"

	"whowaits/internal/session"
)

// WithoutChildren returns a sink for the other feeds. It drops what our own children say
// through their status files, locks and hooks: the Host knows better, and an agent may
// keep a session loaded after we have closed it.
func (h *Host) WithoutChildren(sink session.Sink) session.Sink {
	return &childFilter{Sink: sink, host: h, ours: map[string]map[int]bool{}}
}

type childFilter struct {
	session.Sink
	host *Host

	mu   sync.Mutex
	ours map[string]map[int]bool // by feed: a process's last words may be read after its end
}

func (f *childFilter) Rebuild(feed string, all []session.Observation) {
	f.Sink.Rebuild(feed, f.filter(feed, all))
}

func (f *childFilter) Update(feed string, all []session.Observation) {
	f.Sink.Update(feed, f.filter(feed, all))
}

func (f *childFilter) filter(feed string, all []session.Observation) []session.Observation {
	f.mu.Lock()
	defer f.mu.Unlock()
	ours := map[int]bool{}
	kept := slices.DeleteFunc(slices.Clone(all), func(w session.Observation) bool {
		if w.PID != 0 && (f.ours[feed][w.PID] || f.host.Owns(w.PID)) {
			ours[w.PID] = true
		}
		return ours[w.PID]
	})
	f.ours[feed] = ours
	return kept
}
