package api

import (
	"strings"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// folder returns a path that a person typed as sessions have it: with this machine's home for a
// leading ~, and no slash at its end. It is not cleaned further, since it may be another system's.
func (a *API) folder(typed string) string {
	path := sys.ExpandHome(session.Clean(typed), a.Doctor.Env.Home)
	if trimmed := strings.TrimRight(path, `/\`); trimmed != "" && !strings.HasSuffix(trimmed, ":") { // a root keeps its slash
		path = trimmed
	}
	return sys.Spelling(path)
}
