package herdrtest

import (
	"fmt"
	"slices"
	"strings"
)

type pane struct {
	id, terminal, tab string
	formerIDs         []string // these still resolve
	title, screen     string
	revision          int

	agent   string // empty for a shell
	session object
	state   string // working, blocked, idle or unknown, unless a test says otherwise
	unseen  bool
	seq     int
}

func (p *pane) workspace() string { return workspaceOf(p.tab) }

// workspaceOf returns the part of a tab's id before the colon.
func workspaceOf(tab string) string {
	workspace, _, _ := strings.Cut(tab, ":")
	return workspace
}

func (p *pane) status() string {
	if p.state == "idle" && p.unseen {
		return "done"
	}
	return p.state
}

func (s *Server) findLocked(id string) *pane {
	for _, p := range s.panes {
		if p.id == id || slices.Contains(p.formerIDs, id) {
			return p
		}
	}
	return nil
}

// with edits a pane, which must exist.
func (s *Server) with(id string, edit func(*pane)) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.findLocked(id); p != nil {
		edit(p)
	} else {
		s.t.Errorf("the double has no pane %s", id)
	}
}

func (s *Server) newTerminalLocked() string {
	s.terminals++
	return fmt.Sprintf("term_%07x", s.terminals)
}

// Open adds a pane with a shell in /src/app to a tab, such as "w1:t1". Tabs and
// workspaces exist for as long as they have panes.
func (s *Server) Open(tab, id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &pane{id: id, terminal: s.newTerminalLocked(), tab: tab, state: "unknown"}
	s.panes = append(s.panes, p)
	s.emitLocked("pane_created", object{"pane": s.paneRecord(p)})
}

// Launch has an agent detected in a pane, in this state.
func (s *Server) Launch(id, agent, state string) {
	s.with(id, func(p *pane) {
		p.agent = agent
		s.emitLocked("pane_agent_detected", p.ids(object{"agent": agent}))
		s.setLocked(p, state)
	})
}

// Set takes an agent through these states, with no read in between. "idle" after
// work or a wait reads as done, unless the pane's tab has the focus.
func (s *Server) Set(id string, states ...string) {
	s.with(id, func(p *pane) {
		for _, state := range states {
			s.setLocked(p, state)
		}
	})
}

func (s *Server) setLocked(p *pane, state string) {
	if state != p.state {
		s.seq++
		p.unseen = (p.state == "working" || p.state == "blocked") && p.tab != s.activeTab
		p.state, p.seq = state, s.seq
		s.emitLocked(statusKind, p.statusData())
	}
}

// Focus makes a pane's tab the active one. Its done agents become idle, with no
// new stamp, and only a subscription's poll shows it.
func (s *Server) Focus(id string) { s.with(id, s.focusLocked) }

func (s *Server) focusLocked(p *pane) {
	s.activeTab = p.tab
	for _, other := range s.panes {
		other.unseen = other.unseen && other.tab != p.tab
	}
	s.emitLocked("pane_focused", p.ids(object{}))
}

// Link sets a pane's agent_session, which raises no event. kind is "id" or "path".
func (s *Server) Link(id, agent, kind, value string) {
	s.with(id, func(p *pane) {
		p.session = object{"source": "herdr:" + agent, "agent": agent, "kind": kind, "value": value}
	})
}

// Retitle sets a pane's title, which also repeats its status.
func (s *Server) Retitle(id, title string) {
	s.with(id, func(p *pane) {
		p.title = title
		p.revision++
		s.emitLocked("pane_updated", object{"pane": s.paneRecord(p)})
		s.emitLocked(statusKind, p.statusData())
	})
}

// Show sets what a read of the pane returns.
func (s *Server) Show(id, screen string) { s.with(id, func(p *pane) { p.screen = screen }) }

// Release has an agent quit to its shell.
func (s *Server) Release(id string) {
	s.with(id, func(p *pane) {
		s.emitLocked("pane_agent_detected", p.ids(object{"agent": p.agent, "released": true, "final_status": p.status()}))
		p.agent, p.session = "", nil
		s.setLocked(p, "unknown")
	})
}

// Move takes a pane to another workspace's tab, where it has a new id.
func (s *Server) Move(id, tab, newID string) {
	s.with(id, func(p *pane) {
		data := object{"previous_pane_id": p.id, "previous_tab_id": p.tab, "previous_workspace_id": p.workspace()}
		p.formerIDs, p.id, p.tab = append(p.formerIDs, p.id), newID, tab
		data["pane"] = s.paneRecord(p)
		s.emitLocked("pane_moved", data)
	})
}

// ClosePane closes a pane.
func (s *Server) ClosePane(id string) { s.with(id, func(p *pane) { s.removeLocked(p, "pane_closed") }) }

// Exit ends a pane's shell, which sends pane_exited alone.
func (s *Server) Exit(id string) { s.with(id, func(p *pane) { s.removeLocked(p, "pane_exited") }) }

func (s *Server) removeLocked(p *pane, kind string) {
	s.panes = slices.DeleteFunc(s.panes, func(other *pane) bool { return other == p })
	s.emitLocked(kind, p.ids(object{}))
}

// CloseTab closes a tab, with no event for its panes.
func (s *Server) CloseTab(tab string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.panes = slices.DeleteFunc(s.panes, func(p *pane) bool { return p.tab == tab })
	s.emitLocked("tab_closed", object{"tab_id": tab, "workspace_id": workspaceOf(tab)})
}

// CloseWorkspace closes a workspace, with no event for its tabs or panes.
func (s *Server) CloseWorkspace(workspace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.panes = slices.DeleteFunc(s.panes, func(p *pane) bool { return p.workspace() == workspace })
	s.emitLocked("workspace_closed", object{"workspace_id": workspace})
}
