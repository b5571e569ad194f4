package export

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
)

// The agents' names for the tools and fields that agent.ToolDetail knows by another.
var (
	toolAliases  = map[string]string{"replace": "edit", "write": "Write", "bash": "Bash"}
	fieldAliases = strings.NewReplacer(`"filePath":`, `"file_path":`, `"oldString":`, `"old_string":`, `"newString":`, `"new_string":`)
)

// input returns a call's input as it reads best: a command, a diff, or indented JSON.
func (s *step) input() (text string, isDiff bool) {
	text = cmp.Or(s.Input, s.Text)
	if agent.ValidObject(text) {
		tool := cmp.Or(toolAliases[s.Tool], s.Tool)
		if tool == "edit" || tool == "Write" {
			text = fieldAliases.Replace(text)
		}
		input := gjson.Parse(text)
		if patch := input.Get("patchText").Str; patch != "" {
			text = agent.OtherFields(input, "patchText") + patch
		} else {
			text = agent.ToolDetail(tool, input)
		}
	}
	text = body(text)
	return text, strings.Contains(text, "\n+++ ") && strings.Contains(text, "\n@@") || strings.HasPrefix(text, "*** Begin Patch")
}
