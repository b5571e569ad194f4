package claude

import (
	"path"
	"strings"

	"whowaits/internal/session/lazyregexp"
)

// Claude Code puts a large tool result in a file, and leaves its path and its start in the transcript.
const spillsName = "tool-results"

var savedTo = lazyregexp.New(`^<persisted-output>\s*[^\n]*saved to: [^\n]*[/\\]` + spillsName + `[/\\]([^/\\\s]+)\s`)

// spillName returns the name of the file that has the whole of a result, if any.
func spillName(result string) string {
	if !strings.HasPrefix(result, "<persisted-output>") {
		return ""
	}
	if match := savedTo.FindStringSubmatch(result); match != nil {
		return match[1]
	}
	return ""
}

// spillFolder is PROJECT/SESSION/tool-results, for the session and its subagents alike.
func spillFolder(rel string) string {
	project, rest, _ := strings.Cut(rel, "/")
	id, _, isSubagent := strings.Cut(rest, "/")
	if !isSubagent {
		id = strings.TrimSuffix(id, path.Ext(id))
	}
	return path.Join(project, id, spillsName)
}
