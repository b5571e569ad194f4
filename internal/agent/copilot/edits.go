package copilot

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

const noFile = "dev/null"

// applied returns the edits in a result's diff, or nil if it cannot tell them all. The
// diff drops the first slash of each path, so the paths are taken from files.
func applied(diff string, files gjson.Result, patch bool) *session.Action {
	paths := map[string]string{}
	for _, path := range files.Get("#.path").Array() {
		paths[strings.TrimPrefix(strings.ReplaceAll(path.Str, `\`, "/"), "/")] = path.Str
	}
	var edits []session.FileEdit
	for _, section := range strings.Split("\n"+diff, "\ndiff --git ")[1:] {
		before, after := nameAfter(section, "\n--- a/"), nameAfter(section, "\n+++ b/")
		// All but "create" show the end of a file's last line as one more, empty line.
		edit, extra := session.FileEdit{Path: paths[before]}, "\n "
		switch {
		case before == noFile:
			edit.Path, edit.Note = paths[after], session.NoteNew
			if patch {
				extra = "\n+"
			}
		case after == noFile:
			edit.Note, extra = session.NoteDeleted, "\n-"
		case after != before:
			edit.Note = session.NoteMovedTo + paths[after]
		}
		if edit.Path == "" || edit.Note == session.NoteMovedTo {
			return nil
		}
		edit.Hunks = agent.Hunks(strings.TrimSuffix(strings.TrimRight(section, "\n"), extra))
		if edit.Note == session.NoteNew && len(edit.Hunks) > 0 {
			edit.Hunks[0].Old = 0
		}
		edits = append(edits, edit)
	}
	return session.EditAction(edits...)
}

// nameAfter returns the rest of the line on which a mark first stands.
func nameAfter(section, mark string) string {
	_, rest, _ := strings.Cut(section, mark)
	name, _, _ := strings.Cut(rest, "\n")
	return strings.ReplaceAll(name, `\`, "/")
}
