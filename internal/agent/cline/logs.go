package cline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// A session's folder has ID.messages.json, the manifest ID.json, ID.compaction.json once it
// has been compacted, and a NAME.messages.json for each subagent.
const (
	messagesEnding = ".messages.json"

	manifestSidecar   = "manifest"
	compactionSidecar = "compaction"
)

func logIn(sessions string) agent.Log {
	return agent.Log{
		Root: sessions, Depth: 1, Identify: identify, Key: keyOfChange,
		Match:     func(rel string) bool { return strings.Count(rel, "/") == 1 && strings.HasSuffix(rel, messagesEnding) },
		NewParser: func(path, _ string) agent.Parser { return &parser{path: path} },
		Rewritten: &agent.Rewritten{
			List: "messages", ID: "id", Omit: []string{"system_prompt"},
			Sidecars: []agent.Sidecar{
				{Name: manifestSidecar, Path: sidecarPath(".json"), Keep: keepOfManifest, Restore: restoreManifest},
				{Name: compactionSidecar, Path: sidecarPath(".compaction.json"), Keep: keepOfCompaction},
			},
		},
	}
}

// leadOf returns the session in whose folder a transcript lies, and whether it is that session's own.
func leadOf(transcript string) (id string, own bool) {
	id = filepath.Base(filepath.Dir(transcript))
	return id, filepath.Base(transcript) == id+messagesEnding
}

func identify(transcript, start string) string {
	if id, own := leadOf(transcript); own {
		return id
	}
	return gjson.Get(start, "sessionId").Str
}

func sidecarPath(ending string) func(transcript string) string {
	return func(transcript string) string {
		if _, own := leadOf(transcript); !own {
			return ""
		}
		return strings.TrimSuffix(transcript, messagesEnding) + ending
	}
}

func keyOfChange(line string) (id string, at session.Time) {
	c := agent.ReadChange(line)
	if c.Part == agent.PartItem {
		id = c.Name
	}
	return id, millis(c.Value.Get("ts"))
}

// millis reads a date in Unix milliseconds, or gives zero.
func millis(value gjson.Result) session.Time {
	if 0 < value.Num && value.Num < 1e14 {
		return session.Time(value.Num)
	}
	return 0
}

// keepOfManifest picks what we show and what Cline requires. The rest changes at each turn, or
// is not to be kept: the system prompt, and the address of a remote, which may hold a password.
func keepOfManifest(manifest gjson.Result) string {
	return manifest.Get(`{version,session_id,source,started_at,interactive,provider,model,cwd,workspace_root,enable_tools,enable_spawn,enable_teams,` +
		`"metadata":{metadata.title,"git":{metadata.git.branch},"fork":{metadata.fork.forkedFromSessionId,metadata.fork.forkedAt},` +
		`"importedFrom":metadata.importedFrom.{tool,sourceSessionId,importedAt}}}`).Raw
}

// restoreManifest makes the manifest of a session that has ended. Cline finds a session that its
// database lacks by messages_path alone, and without that writes a new conversation over the old.
func restoreManifest(kept, transcript string) string {
	var manifest map[string]any
	if json.Unmarshal([]byte(kept), &manifest) != nil || manifest["session_id"] == nil {
		return ""
	}
	manifest["pid"], manifest["status"], manifest["messages_path"] = 0, "completed", transcript
	if metadata, ok := manifest["metadata"].(map[string]any); ok && gjson.Get(kept, "metadata.fork").Raw == "{}" {
		delete(metadata, "fork")
	}
	content, _ := json.MarshalIndent(manifest, "", "  ") // it was JSON a moment ago
	return string(content) + "\n"
}

// keepOfCompaction picks the date and the summary, if the model wrote one. The transcript has the other messages.
func keepOfCompaction(state gjson.Result) string {
	made := state.Get(`messages.#(metadata.kind=="compaction_summary").metadata`)
	at := cmp.Or(millis(made.Get("generatedAt")), session.ParseTime(state.Get("updated_at").Str))
	return fmt.Sprintf(`{"ts":%d,"summary":%s}`, at, cmp.Or(made.Get("summary").Raw, `""`))
}

// leadDirectory returns where the session ran that a subagent's transcript is part of, or "".
func leadDirectory(transcript string) string {
	id, _ := leadOf(transcript)
	manifest, _ := agent.ReadFile(filepath.Join(filepath.Dir(transcript), id+".json"), agent.MaxRecord)
	return gjson.GetBytes(manifest, "cwd").Str
}
