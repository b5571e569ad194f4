package qwen

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"whowaits/internal/agent"
)

const subagentPrefix = "agent-"

func logs(env agent.Env, home string) []agent.Log {
	return []agent.Log{{
		Root: filepath.Join(runtimeFolder(env, home), "projects"), Depth: 3, Match: isTranscript, Identify: identify, NewParser: newParser,
		Key: agent.KeyByUUID,
	}}
}

// runtimeFolder returns where transcripts go. Qwen Code expands a ~ itself.
func runtimeFolder(env agent.Env, home string) string {
	const variable = "QWEN_RUNTIME_DIR"
	if below, found := strings.CutPrefix(cmp.Or(env.Getenv(variable), env.Getenv("QWEN_HOME"))+"/", "~/"); found {
		return filepath.Join(env.Home, below)
	}
	if env.Getenv(variable) != "" {
		return env.Dir(variable)
	}
	return home
}

// isTranscript accepts PROJECT/chats/ID.jsonl, the same in chats/archive, and
// PROJECT/subagents/PARENT/agent-ID.jsonl. An id has no dot; ID.NAME.jsonl is
// something else that belongs to the session.
func isTranscript(rel string) bool {
	parts := strings.Split(rel, "/")
	if len(parts) < 3 || !strings.EqualFold(path.Ext(rel), ".jsonl") {
		return false
	}
	name := parts[len(parts)-1]
	if parts[1] == "subagents" {
		return strings.HasPrefix(name, subagentPrefix)
	}
	return parts[1] == "chats" && (len(parts) == 3 || parts[2] == "archive") && strings.Count(name, ".") == 1
}

// identify goes by the file's name, because a subagent's records carry its parent's id.
func identify(file, _ string) string {
	return strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), subagentPrefix)
}
