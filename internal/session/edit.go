package session

import (
	"regexp"
	"slices"
	"strings"
)

// The notes of a FileEdit. They are a stored format.
const (
	NoteNew     = "new"
	NoteDeleted = "deleted"
	NoteWhole   = "written whole" // over whatever was there, which is not known
	NoteCell    = "one cell, written whole"
	NoteMovedTo = "moved to " // the new path follows
)

// MovedTo returns the path that the file has after e, if that is another.
func (e *FileEdit) MovedTo() string {
	if to, moved := strings.CutPrefix(e.Note, NoteMovedTo); moved {
		return to
	}
	return ""
}

// EditsMade returns the edits of a call that really happened: as its result gives them, or else as they
// were asked for. A call that failed, was denied or has no result (nil) made none. Of a call's several
// results, pass the one that failed, or else the first. An agent's own plan files are left out.
func EditsMade(call, result *Message) []FileEdit {
	if result == nil || result.Failed {
		return nil
	}
	var edits []FileEdit
	switch {
	case result.Action != nil:
		edits = result.Action.Edits
	case call.Action != nil:
		edits = call.Action.Edits
	}
	if slices.ContainsFunc(edits, isPlan) {
		return slices.DeleteFunc(slices.Clone(edits), isPlan)
	}
	return edits
}

// planFile matches where Claude Code, Qwen Code, Gemini CLI and OpenCode keep their plans.
var planFile = regexp.MustCompile(`(^|/)(\.claude[^/]*|\.qwen|\.gemini/tmp/.+|\.opencode|share/opencode)/plans?/[^/]+\.md$`)

func isPlan(e FileEdit) bool {
	return strings.Contains(e.Path, "plan") && planFile.MatchString(strings.ReplaceAll(e.Path, `\`, "/"))
}
