package qwen

import (
	"path"
	"path/filepath"
	"strings"

	"whowaits/internal/agent"
)

const subagentPrefix = "agent-"

func logs(env agent.Env, home string) (all []agent.Log) {
	if env.NoLogs {
		return nil
	}
	for _, folder := range runtimeFolders(env, home) {
		all = append(all, agent.Log{
			Root: filepath.Join(folder, projectsFolder), Depth: 3, Match: isTranscript, Identify: identify, NewParser: newParser,
			Key: agent.KeyByUUID,
		})
	}
	return all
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
