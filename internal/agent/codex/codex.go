// Package codex reads Codex's rollouts, thread names and writer locks, and follows
// and answers the threads in its daemon.
package codex

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// Name is the client name of Codex's sessions.
const Name = "codex"

// dialogs leaves out the one for an edit, which does not hold the diff.
var dialogs = []agent.Dialog{{
	Kind: session.Permission, Top: `^  Would you like to run the following command\?$`, Footer: `^  Press enter to confirm or esc to cancel`,
	Heading: `^\s*((Environment|Reason|Thread): |Would you like to run the following command\?$)`,
}, {
	Kind: session.Question, Top: `^  Question 1/1 `, Footer: `^  tab to add notes \| enter to submit answer \| esc to interrupt$`,
	Heading: `^  Question 1/1 `, TextOption: "None of the above",
}}

// New describes the Codex of env.
func New(env agent.Env) agent.Agent {
	home := env.Dir("CODEX_HOME", ".codex")
	rollouts := func(folder string) agent.Log {
		return agent.Log{
			Root: filepath.Join(home, folder), Depth: 4, Match: isRollout, Identify: identify, NewParser: newParser, Key: key, Base: base,
		}
	}
	return agent.Agent{
		Name: Name, Label: "Codex", Home: home, Hooks: hooks(home), Resume: resume, ParserVersion: 5, Call: call,
		Mark: agent.Mark{Path: "M8 1.5 14.5 8 8 14.5 1.5 8zM8 5 5 8l3 3 3-3z", Color: "#14919b"},
		Logs: []agent.Log{rollouts("sessions"), rollouts("archived_sessions"), {
			Root:      home,
			Match:     func(rel string) bool { return rel == "session_index.jsonl" },
			NewParser: func(string, string) agent.Parser { return &nameParser{} },
		}},
		Feeds: []agent.Feed{newSocketFeed(home), newLockFeed(filepath.Join(home, "thread-writer-locks"))},

		Variables: []string{"CODEX_HOME"}, Dialogs: dialogs, Keyboard: keyboard, Launch: launch,
		ACP: asChild,
		MCP: agent.MCP{Add: "codex mcp add whowaits -- whowaits mcp", Client: "codex-mcp-client", Meta: "threadId"},
	}
}

func resume(id string) []string {
	if strings.HasPrefix(id, "-") {
		return []string{"resume", "--", id}
	}
	return []string{"resume", id}
}

func isRollout(rel string) bool {
	name := strings.TrimSuffix(strings.ToLower(path.Base(rel)), ".zst")
	return strings.HasPrefix(name, "rollout-") && strings.HasSuffix(name, ".jsonl")
}

var idInName = lazyregexp.New(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func identify(file, firstLine string) string {
	if gjson.Get(firstLine, "type").Str == "session_meta" {
		if id := gjson.Get(firstLine, "payload.id").Str; id != "" {
			return id
		}
	}
	return idInName.FindString(filepath.Base(file))
}

// base reads what a fork, or a thread after a revert, goes on from. Its thread_id names a
// file and not a thread: the last id in that file's name.
func base(firstLine string) (ending string, length int64) {
	from := gjson.Get(firstLine, "payload.history_base")
	if id := from.Get("thread_id").Str; id != "" {
		return id + ".jsonl", from.Get("end_byte_offset").Int()
	}
	return "", 0
}

// key goes by a record's date and type, since it has no id of its own.
func key(line string) (id string, at session.Time) {
	var parts []string
	for name, value := range gjson.Parse(line).ForEach {
		switch name.Str {
		case "timestamp":
			at, parts = session.ParseTime(value.Str), append(parts, value.Str)
		case "type", "ordinal":
			parts = append(parts, value.String())
		case "payload":
			for field, value := range value.ForEach {
				if field.Str == "type" || field.Str == "id" || field.Str == "turn_id" || field.Str == "call_id" {
					parts = append(parts, value.Str)
				}
			}
		}
	}
	if at == 0 {
		return "", 0
	}
	slices.Sort(parts)
	return strings.Join(parts, " "), at
}

// nameParser reads session_index.jsonl, where the last line for a thread names it.
type nameParser struct{}

// Parse implements agent.Parser.
func (*nameParser) Parse(line string, b *session.Batch) {
	if id := gjson.Get(line, "id").Str; id != "" {
		b.Name(id, gjson.Get(line, "thread_name").Str)
	}
}
