package session

import (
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
	if result == nil || result.Failed || call.Action != nil && call.Action.OwnPlan {
		return nil
	}
	var edits []FileEdit
	switch {
	case result.Action != nil:
		edits = result.Action.Edits
		// Some results give only the file's name.
		if asked := call.Action; len(edits) == 1 && asked != nil && len(asked.Edits) == 1 && !strings.ContainsAny(edits[0].Path, `/\`) {
			edits = slices.Clone(edits)
			edits[0].Path = asked.Edits[0].Path
		}
	case call.Action != nil && call.Action.Command == "": // a longer command may only mention a patch
		edits = call.Action.Edits
	}
	return edits
}
