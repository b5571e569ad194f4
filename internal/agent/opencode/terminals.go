package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// terminal is a process in which a user may look at the service's sessions.
type terminal struct {
	proc.Identity
	directory string
	since     session.Time
}

// startSlack is how inexact a process's start time may be, in milliseconds.
const startSlack = 1500

func findTerminals() (all []terminal) {
	pids, _ := process.Pids() // with none, a session leaves once its turn is over
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		if name, _ := p.Name(); !strings.HasPrefix(strings.TrimPrefix(name, "."), Name) {
			continue
		}
		caller := agent.Caller{Args: proc.Args(int(pid))}
		identity, alive := proc.Identify(int(pid))
		directory, err := p.Cwd()
		if alive && err == nil && !caller.Given("serve", "acp", "run", "--standalone", "--server") {
			all = append(all, terminal{identity, directory, session.TimeOf(proc.StartedAt(int(pid)))})
		}
	}
	return all
}

// screens tells which sessions are open in a terminal.
type screens struct {
	state string // OpenCode's state folder
	find  func() []terminal
	known []terminal
}

// closed returns those of idle that no terminal shows. all has every top-level session. A session
// shows if a terminal has run in its folder since its last turn, and has a tab for it or,
// where tabs are off, if it is that folder's latest.
func (s *screens) closed(idle, all []*thread) (closed []*thread) {
	if len(idle) == 0 {
		return nil
	}
	s.known = slices.DeleteFunc(s.known, func(t terminal) bool { return !t.Alive() })
	// A session that this finds none for is forgotten, so that all processes are seldom listed.
	if slices.ContainsFunc(idle, func(t *thread) bool { return !s.attends(t) }) {
		s.known = s.find()
	}
	content, _ := agent.ReadFile(filepath.Join(s.state, "latest", "tui", "tabs.json"), agent.MaxStateFile) // there may be no tabs
	for _, t := range idle {
		tabs := tabsIn(content, t.directory)
		shown := slices.Contains(tabs, t.id) || len(tabs) == 0 && !slices.ContainsFunc(all, func(other *thread) bool {
			return other.directory == t.directory && other.used > t.used
		})
		if !shown || !s.attends(t) {
			closed = append(closed, t)
		}
	}
	return closed
}

func (s *screens) attends(t *thread) bool {
	directory := resolved(t.directory)
	return slices.ContainsFunc(s.known, func(term terminal) bool {
		return term.directory == directory && term.since <= max(t.used, t.end.at)+startSlack
	})
}

// resolved returns a folder as a process that runs in it names it.
func resolved(directory string) string {
	if target, err := filepath.EvalSymlinks(directory); err == nil {
		return target
	}
	return directory
}

// tabsIn returns the sessions that have a tab in a folder's terminals, which share one list or all share another.
func tabsIn(content []byte, directory string) (ids []string) {
	if !agent.ValidObject(string(content)) {
		return nil
	}
	for _, list := range []string{"global", "cwd." + gjson.Escape(directory)} {
		ids = append(ids, texts(gjson.GetBytes(content, list+".tabs.#.sessionID"))...)
	}
	return ids
}
