package copilot

import (
	"strconv"
	"strings"
)

// readWorkspace reads workspace.yaml, the only place that has a session's title.
func readWorkspace(path, content string) (sessionID, title, directory string) {
	return sessionOf(path), yamlString(content, "name"), yamlString(content, "cwd")
}

// yamlString returns a top-level string of a YAML document, with a space for each line break in it.
func yamlString(document, key string) string {
	_, rest, _ := strings.Cut("\n"+strings.TrimPrefix(document, "\uFEFF"), "\n"+key+": ")
	var lines []string
	for line := range strings.Lines(rest) {
		if len(lines) > 0 && !strings.ContainsAny(line[:1], " \r\n") {
			break
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	value := strings.TrimSpace(strings.Join(lines, " "))
	if value == "" || value == "null" || value == "~" {
		return ""
	}
	switch value[0] {
	case '|', '>':
		return strings.TrimSpace(strings.Join(lines[1:], " "))
	case '\'':
		return strings.ReplaceAll(strings.TrimSuffix(value[1:], "'"), "''", "'")
	case '"':
		unquoted, _ := strconv.Unquote(value) // an escape that only YAML has costs the title, no more
		return unquoted
	}
	return value
}
