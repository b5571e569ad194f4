package herdrtest

import (
	"cmp"
	"maps"
)

// ids adds the ids that events about p carry.
func (p *pane) ids(data object) object {
	data["pane_id"], data["workspace_id"] = p.id, p.workspace()
	return data
}

func (p *pane) statusData() object {
	return compact(p.ids(object{"agent_status": p.status(), "agent": p.agent, "title": p.title}))
}

// compact leaves out empty strings, as Herdr does.
func compact(record object) object {
	maps.DeleteFunc(record, func(_ string, value any) bool { return value == "" })
	return record
}

func (s *Server) paneRecord(p *pane) object {
	record := compact(p.ids(object{
		"terminal_id": p.terminal, "tab_id": p.tab, "focused": p.tab == s.activeTab, "revision": p.revision,
		"agent": p.agent, "agent_status": p.status(), "cwd": "/src/app", "terminal_title_stripped": p.title,
	}))
	if p.session != nil {
		record["agent_session"] = p.session
	}
	return s.embellish(record)
}

func (s *Server) agentRecord(p *pane) object {
	record := s.paneRecord(p)
	record["state_change_seq"] = p.seq
	return record
}

func (s *Server) agentsLocked() []object {
	agents := []object{}
	for _, p := range s.panes {
		if p.agent != "" {
			agents = append(agents, s.agentRecord(p))
		}
	}
	return agents
}

func (s *Server) version() object {
	return object{"version": "0.8.2", "protocol": cmp.Or(s.options.Protocol, 20)}
}

func (s *Server) snapshotLocked() object {
	panes, tabs, workspaces := []object{}, []object{}, []object{}
	byID := map[string]object{}
	// group counts p in its tab or workspace, which takes its first pane's status.
	group := func(list *[]object, id string, p *pane, record object) {
		if byID[id] == nil {
			maps.Copy(record, object{
				"workspace_id": p.workspace(), "number": len(*list) + 1, "label": id, "pane_count": 0, "agent_status": p.status(),
			})
			byID[id], *list = record, append(*list, record)
		}
		byID[id]["pane_count"] = byID[id]["pane_count"].(int) + 1
	}
	for _, p := range s.panes {
		panes = append(panes, s.paneRecord(p))
		workspace := p.workspace()
		group(&workspaces, workspace, p, object{"active_tab_id": p.tab, "tab_count": 0, "focused": workspace == workspaceOf(s.activeTab)})
		if byID[p.tab] == nil {
			byID[workspace]["tab_count"] = byID[workspace]["tab_count"].(int) + 1
		}
		group(&tabs, p.tab, p, object{"tab_id": p.tab, "focused": p.tab == s.activeTab})
	}
	snapshot := s.version()
	maps.Copy(snapshot, object{"workspaces": workspaces, "tabs": tabs, "panes": panes, "layouts": []object{}, "agents": s.agentsLocked()})
	return snapshot
}

func (s *Server) embellish(record object) object {
	if s.options.UnknownFields {
		record["added_later"] = object{"values": []any{1, nil, "x"}}
	}
	return record
}
