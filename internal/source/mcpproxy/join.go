package mcpproxy

import (
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
	"whowaits/internal/sys/proc"
)

// Caller returns the agent's session that a client's call serves, or "" if that is
// not known. meta is the call's _meta, as JSON.
func (o *Options) Caller(client, meta string) string {
	return o.sessionOf(o.Data(), client, gjson.Parse(meta))
}

// sessionOf goes by the client's name, since every program that an agent starts
// inherits its variables.
func (o *Options) sessionOf(data, client string, meta gjson.Result) (id string) {
	a := o.Agents.OfMCPClient(client)
	if a.MCP.Meta != "" {
		id = meta.Get(a.MCP.Meta).Str
	}
	if id == "" && a.Name != "" && (a.MCP.Meta == "" || a.MCP.MetaOptional) {
		id = heldByAncestor(a.Name, func(pid int) (string, bool) { return o.HeldBy(data, pid) })
	}
	if id == "" && a.MCP.Variable != "" {
		id = o.Getenv(a.MCP.Variable)
	}
	return session.Excerpt(id, session.TitleLength)
}

// heldByAncestor looks past shells and launchers, but not past the agent: what
// lies beyond may be another agent that started this one.
func heldByAncestor(program string, heldBy func(pid int) (string, bool)) string {
	const generations = 6
	pid := os.Getppid()
	for range generations {
		if id, ok := heldBy(pid); ok {
			return id
		}
		line := strings.Join(proc.Args(pid), " ")
		// A shell that runs us has our command in its own, whatever that names.
		line, _, _ = strings.Cut(line+" ", " "+Name+" ")
		parent, err := proc.Parent(pid)
		if err != nil || parent <= 1 || strings.Contains(line, program) {
			break
		}
		pid = parent
	}
	return ""
}
