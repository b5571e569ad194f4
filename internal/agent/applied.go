package agent

import (
	"cmp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

// Applied returns the Action of a result that gives the unified diff of what was done to a file, or nil if
// that has no hunks. A file that had no lines is taken to be new.
func Applied(path, diff string) *session.Action {
	edit := session.FileEdit{Path: path, Hunks: Hunks(diff)}
	if path == "" || len(edit.Hunks) == 0 {
		return nil
	}
	if first := edit.Hunks[0]; first.Old == 0 && first.New == 1 {
		edit.Note = session.NoteNew
	}
	return session.EditAction(edit)
}

// AppliedTo is Applied for a result that also has the file as it was before and after. Agents make their
// diffs for display, with tabs as spaces or with changes of white space ignored, so the lines are taken from those.
func AppliedTo(path, diff, before, after string) *session.Action {
	a := Applied(path, diff)
	switch {
	case a == nil && before == after && before != "":
		return &session.Action{Kind: session.ActionEdit} // it changed nothing
	case a == nil:
		return Applied(path, udiff.Unified("", "", before, after))
	}
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	for i := range a.Edits[0].Hunks {
		respell(&a.Edits[0].Hunks[i], old, now)
	}
	return a
}

// respell gives each line of h the white space that it has in the file.
func respell(h *session.Hunk, before, after []string) {
	spelling := func(file []string, number int, shown string) string {
		if 0 < number && number <= len(file) && strings.TrimSpace(file[number-1]) == strings.TrimSpace(shown) {
			return file[number-1] + "\n"
		}
		return shown
	}
	var lines strings.Builder
	oldNumber, newNumber := h.Old, h.New
	for line := range strings.Lines(h.Lines) {
		was, is := spelling(before, oldNumber, line[1:]), spelling(after, newNumber, line[1:])
		switch {
		case line[0] == '-':
			lines.WriteString("-" + was)
		case line[0] == '+':
			lines.WriteString("+" + is)
		case strings.TrimRight(was, "\r\n") == strings.TrimRight(is, "\r\n"):
			lines.WriteString(" " + is)
		default:
			lines.WriteString("-" + was + "+" + is)
		}
		if line[0] != '+' {
			oldNumber++
		}
		if line[0] != '-' {
			newNumber++
		}
	}
	h.Lines = lines.String()
}

// Displayed is Applied for a resultDisplay, in the form that Gemini CLI set.
func Displayed(display gjson.Result) *session.Action {
	if !display.IsObject() {
		return nil
	}
	var path, name, diff string
	var before, after, isNew gjson.Result
	var truncated bool
	Pick(display, "filePath", &path, "fileName", &name, "fileDiff", &diff, "originalContent", &before, "newContent", &after,
		"isNewFile", &isNew, "truncatedForSession", &truncated)
	switch {
	case truncated || diff == "":
		return nil
	case !before.Exists() || after.Type != gjson.String:
		return Applied(cmp.Or(path, name), diff)
	}
	a := AppliedTo(cmp.Or(path, name), diff, before.Str, after.Str)
	if isNew.Type == gjson.False {
		MarkExisting(a)
	}
	return a
}

// MarkExisting corrects the edit of one file that was taken to be new, but was only empty. a may be nil.
func MarkExisting(a *session.Action) {
	if a != nil && len(a.Edits) == 1 && a.Edits[0].Note == session.NoteNew {
		a.Edits[0].Note = ""
	}
}
