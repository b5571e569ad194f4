package daemon

import (
	"slices"
	"strings"
	"sync"

	"whowaits/internal/config"
	"whowaits/internal/control/host"
	"whowaits/internal/server/workspaces"
	"whowaits/internal/session"
)

func folders(h *config.Hosting) []session.Folder {
	all := make([]session.Folder, len(h.Workspaces))
	for i, w := range h.Workspaces {
		all[i] = session.Folder{Dir: w.Path, Trusted: w.Trusted}
	}
	return all
}

func limits(h *config.Hosting) host.Limits {
	return host.Limits{
		SessionsPerWorkspace: h.MaxSessions, Sessions: h.MaxTotalSessions, PendingPrompts: h.MaxPendingPrompts, EventRing: h.EventRing,
		StartTimeout: h.AgentTimeout, PromptDeadline: h.PromptDeadline, IdleTimeout: h.IdleTimeout,
	}
}

func rates(h *config.Hosting) workspaces.Rates {
	if !h.RateLimit {
		return workspaces.Rates{}
	}
	return workspaces.Rates{Prompts: h.RatePrompts, Writes: h.RateWrites, Reads: h.RateReads}
}

// childEnviron leaves out our own settings, which may hold secrets, and the pane
// that we happen to run in, which is not the child's.
func childEnviron(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "WHOWAITS_") || slices.Contains([]string{"TMUX_PANE", "HERDR_PANE_ID"}, name)
	})
}

// outsiders is the sink of the feeds. It drops what our own children say through
// their status files, locks and hooks: the host knows better, and an agent may
// keep a session loaded after we have closed it.
type outsiders struct {
	session.Sink
	host *host.Host

	mu   sync.Mutex
	ours map[string]map[int]bool // by feed: a process's last words may be read after its end
}

func (o *outsiders) Rebuild(feed string, all []session.Observation) {
	o.Sink.Rebuild(feed, o.filter(feed, all))
}

func (o *outsiders) Update(feed string, all []session.Observation) {
	o.Sink.Update(feed, o.filter(feed, all))
}

func (o *outsiders) filter(feed string, all []session.Observation) []session.Observation {
	o.mu.Lock()
	defer o.mu.Unlock()
	ours := map[int]bool{}
	kept := slices.DeleteFunc(slices.Clone(all), func(w session.Observation) bool {
		if w.PID != 0 && (o.ours[feed][w.PID] || o.host.Owns(w.PID)) {
			ours[w.PID] = true
		}
		return ours[w.PID]
	})
	o.ours[feed] = ours
	return kept
}
