package config

import (
	"slices"

	"github.com/kballard/go-shellquote"
)

var workspaceKeys = []string{"path", "trusted"}

const workspaceForm = `write each as [[workspaces]] with path = "/some/folder" and trusted = true or false`

// readTables gives read each table of a [[list]]. form says how to write one.
func (s *Settings) readTables(e entry, form string, read func(entry)) {
	items, ok := e.value.(list)
	if !ok {
		s.faultAt(e, "", "%s has the wrong form; %s", e.key, form)
		s.misplaced(e.members())
	}
	for _, item := range items {
		read(item)
	}
}

// readWorkspaces takes the file's [[workspaces]] tables.
func (s *Settings) readWorkspaces(e entry) { s.readTables(e, workspaceForm, s.readWorkspace) }

func (s *Settings) readWorkspace(item entry) {
	var w Workspace
	seen := map[string]bool{}
	for _, e := range item.members() {
		path, isString := e.value.(string)
		trusted, isBool := e.value.(bool)
		switch name := e.name(); {
		case !slices.Contains(workspaceKeys, name):
			s.unknown(e, "[[workspaces]]", workspaceKeys...)
		case seen[name]:
			s.faultAt(e, "", "the workspace has %s twice; remove one", name)
		case name == "path" && isString && path != "":
			var err error
			w.Path, err = s.fullPath(path, false)
			if err != nil {
				s.faultAt(e, "", "path is %w", err)
			}
		case name == "trusted" && isBool:
			w.Trusted = trusted
		default:
			s.faultAt(e, "", "%s has the wrong form; %s", e.key, workspaceForm)
		}
		seen[e.name()] = true
	}
	if !seen["path"] {
		s.faultAt(item, "", "a workspace has no path; %s", workspaceForm)
	}
	s.Hosting.Workspaces = append(s.Hosting.Workspaces, w)
}

const agentForm = `write each under [agents] as name = "command"`

// readAgents takes the file's [agents] table. A command is a string or a list of words.
func (s *Settings) readAgents(agents entry) {
	commands, ok := agents.value.(table)
	if !ok {
		s.faultAt(agents, "", "%s has the wrong form; %s", agents.key, agentForm)
		s.misplaced(agents.members())
	}
	for _, e := range commands {
		line, _ := e.value.(string)
		line = keepBackslashes(line)
		if words, isList := e.strings(); isList {
			line = shellquote.Join(words...)
		}
		// Any key names an agent here, so a setting that was put below the header would pass
		// for one. Short names, such as agent2, are too easily near a setting's by chance.
		const long = len("exclude")
		switch name, near := likely(e.name(), s.keys()); {
		case name == e.name() || near && len(name) >= long:
			s.faultAt(e, name, "%s must stand above the first table; if %s is an agent, give it another name", keyOf(name), e.key)
		case len(e.members()) > 0:
			s.faultAt(e, "", "the agent %s is a table; %s", e.key, agentForm)
			s.misplaced(e.members())
		default:
			if err := s.Hosting.define(e.key, line, s.program(false)); err != nil {
				s.faultAt(e, "", "%w", err)
			}
		}
	}
}
