package herdr

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// condition is how one Herdr session is doing.
type condition struct {
	herdrSession, socket string

	version Version               // zero until a ping is answered
	panes   []session.Observation // in the last report
	spoke   session.Time          // the last report; zero if there was none
	failure error                 // nil unless the last attempt failed
}

// Health implements agent.Feed. It names each session, and is as bad as the
// worst of them. A socket that has outlived its server is no fault.
func (f *feed) Health() agent.Health {
	all, err := f.conditions()
	sum := agent.Health{State: agent.Absent}
	var details, fixes []string
	if err != nil {
		sum.State, details, fixes = agent.Broken, []string{err.Error()}, []string{"let this user read " + f.socketPaths.dir}
	}
	for _, c := range all {
		h := c.health()
		if h.State == agent.Broken || sum.State == agent.Absent {
			sum.State = h.State
		}
		sum.Spoke, details = max(sum.Spoke, h.Spoke), append(details, h.Detail)
		if h.Fix != "" && !slices.Contains(fixes, h.Fix) {
			fixes = append(fixes, h.Fix)
		}
	}
	sum.Detail, sum.Fix = strings.Join(details, "; "), strings.Join(fixes, "; ")
	switch {
	case len(details) > 0:
	case runtime.GOOS == "windows":
		sum.Detail = "Herdr's named pipes are not read on Windows"
	default:
		sum.Detail = "no Herdr session in " + f.socketPaths.dir
	}
	return sum
}

// conditions covers the sessions that are watched, and those that are yet to be.
func (f *feed) conditions() ([]condition, error) {
	found, err := f.socketPaths.sockets()
	bySocket := map[string]condition{}
	for herdrSession, socket := range found {
		bySocket[socket] = condition{herdrSession: herdrSession, socket: socket}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for socket, w := range f.watchers {
		bySocket[socket] = *w.condition.Load()
	}
	return slices.SortedFunc(maps.Values(bySocket), func(a, b condition) int {
		return strings.Compare(a.herdrSession, b.herdrSession)
	}), err
}

func (c condition) health() agent.Health {
	h := agent.Health{State: agent.Broken, Spoke: c.spoke}
	var facts []string
	if c.version != (Version{}) {
		facts = append(facts, fmt.Sprintf("Herdr %s, protocol %d", session.Excerpt(c.version.Release, 32), c.version.Protocol))
	}
	switch err := c.failure; {
	case err == nil && c.spoke == 0:
		h.State, facts = agent.Absent, append(facts, "not read yet")
	case err == nil:
		h.State, facts = agent.Healthy, append(facts, fmt.Sprintf("%d live", len(c.panes)))
	case errors.Is(err, fs.ErrNotExist):
		h.State, facts = agent.Absent, append(facts, "stopped")
	case errors.Is(err, syscall.ECONNREFUSED):
		h.State, facts = agent.Absent, append(facts, "its socket has no server")
		h.Fix = fmt.Sprintf("start Herdr's session %s, or delete %s", c.herdrSession, c.socket)
	case errors.Is(err, errTooOld):
		facts, h.Fix = append(facts, errTooOld.Error()), "upgrade Herdr to "+minRelease+" or later"
	case errors.Is(err, fs.ErrPermission):
		facts, h.Fix = append(facts, err.Error()), "run whowaits as the user who owns "+c.socket
	default:
		facts, h.Fix = append(facts, err.Error()), "if this lasts, restart Herdr's session "+c.herdrSession
	}
	if c.spoke != 0 {
		facts = append(facts, fmt.Sprintf("last spoke %s ago", max(session.Now().Sub(c.spoke), 0).Round(time.Second)))
	}
	h.Detail = c.herdrSession + ": " + strings.Join(facts, ", ")
	return h
}
