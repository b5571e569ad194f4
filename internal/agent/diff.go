package agent

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"whowaits/internal/session"
	"whowaits/internal/session/lazyregexp"
)

// writtenWhole is the note on a file whose former content is not known.
const writtenWhole = session.NoteWhole

// Marked returns the lines of text as a hunk has them, each after mark.
func Marked(mark, text string) string {
	if text == "" {
		return ""
	}
	return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
}

// Whole returns the edit that gives a file this content or, with session.NoteDeleted, takes it away.
func Whole(path, note, content string) session.FileEdit {
	unended := content != "" && !strings.HasSuffix(content, "\n")
	hunk := session.Hunk{New: 1, Lines: Marked("+", content), NewUnended: unended}
	if note == session.NoteDeleted {
		hunk = session.Hunk{Old: 1, Lines: Marked("-", content), OldUnended: unended}
	}
	return session.FileEdit{Path: path, Note: note, Hunks: []session.Hunk{hunk}}
}

// Compare returns how two texts differ, with this many lines of context. The hunks have
// no line numbers, since the texts may be any part of a file.
func Compare(before, after string, context int) []session.Hunk {
	diff, err := udiff.ToUnified("", "", before, udiff.Lines(before, after), context)
	if err != nil {
		return []session.Hunk{{Lines: Marked("-", before) + Marked("+", after)}}
	}
	hunks := Hunks(diff)
	for i := range hunks {
		hunks[i].Old, hunks[i].New = 0, 0
	}
	return hunks
}

// replacement returns one hunk, with every line of both texts.
func replacement(before, after string) session.Hunk {
	before, after = before+"\n", after+"\n"
	if hunks := Compare(before, after, strings.Count(before, "\n")); len(hunks) == 1 {
		return hunks[0]
	}
	return session.Hunk{Lines: Marked("-", before) + Marked("+", after)}
}

var hunkHeader = lazyregexp.New(`^@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@`)

// Hunks reads the unified diff of one file.
func Hunks(diff string) []session.Hunk {
	if start := strings.Index("\n"+diff, "\n@@"); start >= 0 {
		return readHunks(diff[start:])
	}
	return nil
}

// readHunks reads marked lines, among which one that begins with @@ starts a hunk.
func readHunks(text string) (hunks []session.Hunk) {
	var hunk session.Hunk
	var lines strings.Builder
	end := func() {
		if lines.Len() > 0 {
			hunk.Lines = lines.String()
			hunks = append(hunks, hunk)
		}
		hunk = session.Hunk{}
		lines.Reset()
	}
	var mark byte // of the line before
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "@@"):
			end()
			if m := hunkHeader.FindStringSubmatch(line); m != nil {
				hunk.Old, _ = strconv.Atoi(m[1])
				hunk.New, _ = strconv.Atoi(m[2])
				line = line[len(m[0]):]
			}
			hunk.Heading = strings.TrimSpace(strings.TrimPrefix(line, "@@"))
		case line[0] == '\\': // No newline at end of file
			hunk.OldUnended, hunk.NewUnended = hunk.OldUnended || mark != '+', hunk.NewUnended || mark != '-'
		case strings.HasPrefix(line, "*** "): // a remark in a patch
		default:
			mark = line[0]
			if !strings.ContainsAny(line[:1], "+- ") {
				lines.WriteByte(' ')
			}
			lines.WriteString(strings.TrimSuffix(line, "\n"))
			lines.WriteByte('\n')
		}
	}
	end()
	return hunks
}

var (
	patchedFile = lazyregexp.New(`(?m)^\*\*\* (Add|Update|Delete) File: ([^\r\n]+)\r?\n?(?:\*\*\* Move to: ([^\r\n]+)\r?\n?)?`)
	// onlyPatch matches what is around the patch in a command that does nothing else.
	onlyPatch = lazyregexp.New(`^apply_patch\s*(<<\s*['"]?\w+['"]?\s+\w+\s*)?$`)
)

// readPatch finds a patch in the format of apply_patch, and also returns the text around it.
func readPatch(text string) (edits []session.FileEdit, around string) {
	before, patch, _ := strings.Cut(text, "*** Begin Patch")
	patch, after, _ := strings.Cut(patch, "\n*** End Patch")
	files := patchedFile.FindAllStringSubmatchIndex(patch, -1)
	for i, at := range files {
		end := len(patch)
		if i+1 < len(files) {
			end = files[i+1][0]
		}
		edit := session.FileEdit{Path: patch[at[4]:at[5]], Hunks: readHunks(patch[at[1]:end])}
		switch verb := patch[at[2]:at[3]]; {
		case at[6] >= 0:
			edit.Note = session.NoteMovedTo + patch[at[6]:at[7]]
		case verb == "Delete":
			edit.Note = session.NoteDeleted
		case verb == "Add":
			edit.Note = session.NoteNew
			if len(edit.Hunks) > 0 {
				edit.Hunks[0].New = 1
			}
		}
		edits = append(edits, edit)
	}
	return edits, before + after
}
