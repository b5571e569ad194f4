package copilot

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// logOf describes session-state, which has a folder for each session.
func logOf(home string) agent.Log {
	return agent.Log{
		Root: filepath.Join(home, "session-state"), Depth: 1, Match: inSessionFolder("events.jsonl"), NewParser: newParser, Key: keyOf,
		Identify: identify,
		Titles:   &agent.Titles{Match: inSessionFolder("workspace.yaml"), Read: readWorkspace},
	}
}

// inSessionFolder matches ID/name.
func inSessionFolder(name string) func(rel string) bool {
	return func(rel string) bool {
		id, rest, _ := strings.Cut(rel, "/")
		return rest == name && !strings.HasPrefix(id, ".")
	}
}

// sessionOf returns the id of the session whose folder holds a file.
func sessionOf(path string) string { return filepath.Base(filepath.Dir(path)) }

// identify gives no id for a file that has lost its start, which Copilot CLI cannot resume from.
func identify(path, firstLine string) string {
	if kind := gjson.Get(firstLine, "type").Str; kind != "" && kind != "session.start" {
		return ""
	}
	return sessionOf(path)
}

// keyOf goes by a record's id, since a rewind writes the whole file again in other words.
func keyOf(line string) (id string, at session.Time) {
	agent.Pick(gjson.Parse(line), "id", &id, "timestamp", &at)
	return id, at
}
