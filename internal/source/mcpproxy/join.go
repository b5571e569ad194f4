package mcpproxy

import (
	"os"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// link says how to learn which of its own sessions an agent is calling for. The
// first way that gives an id wins.
type link struct {
	meta    string // in the _meta of each call
	program string // the ancestor process that holds the session
	// variable is in the environment that it gives its servers. It comes last, since
	// it still names the old session after /clear.
	variable string
}

// linkOf goes by the client's name, since every program that an agent starts
// inherits its variables.
func linkOf(client string) (l link, isAgent bool) {
	switch {
	case client == "claude-code":
		l = link{program: "claude", variable: "CLAUDE_CODE_SESSION_ID"}
	case strings.HasPrefix(client, "qwen-cli-mcp-client"):
		l = link{program: "qwen", variable: "QWEN_CODE_SESSION_ID"}
	case client == "codex-mcp-client":
		l.meta = "threadId"
	case client == "gemini-cli-mcp-client":
		l.program = "gemini"
	case client == "opencode":
		l.program = "opencode"
	}
	return l, l != link{}
}

// Caller returns the agent's session that a client's call serves, or "" if that is
// not known. meta is the call's _meta, as JSON.
func (o *Options) Caller(client, meta string) string {
	data := o.Data()
	return sessionOf(client, gjson.Parse(meta), o.Getenv, func(pid int) (string, bool) { return o.HeldBy(data, pid) })
}

func sessionOf(client string, meta gjson.Result, getenv func(string) string, heldBy func(pid int) (string, bool)) (id string) {
	l, _ := linkOf(client)
	if l.meta != "" {
		id = meta.Get(l.meta).Str
	}
	if id == "" && l.program != "" {
		id = heldByAncestor(l.program, heldBy)
	}
	if id == "" && l.variable != "" {
		id = getenv(l.variable)
	}
	return session.Excerpt(id, session.TitleLength)
}

// heldByAncestor looks past shells and launchers, but not past the agent: what
// lies beyond may be another agent that started this one.
func heldByAncestor(program string, heldBy func(pid int) (string, bool)) string {
	const generations = 6
	pid := int32(os.Getppid())
	for range generations {
		if id, ok := heldBy(int(pid)); ok {
			return id
		}
		p := &process.Process{Pid: pid}
		line, _ := p.Cmdline()
		// A shell that runs us has our command in its own, whatever that names.
		line, _, _ = strings.Cut(line+" ", " "+Name+" ")
		var err error
		if pid, err = p.Ppid(); err != nil || pid <= 1 || strings.Contains(line, program) {
			break
		}
	}
	return ""
}
