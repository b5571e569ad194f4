// Package changes works out what a session changed from its record alone: one diff for each
// file from the edits that were made, and how a test command ended. It does no I/O.
package changes

import (
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Edit is an edit that was made. Its paths are whole, with forward slashes.
type Edit struct {
	session.FileEdit
	At session.Time
	By session.EditRef
}

// Files returns what edits, oldest first, come to. Paths under root are made relative to it.
// Only the file with the path hunksOf is given its hunks.
func Files(edits []Edit, root, hunksOf string) []session.ChangedFile {
	files := map[string]*file{}
	for i := range edits {
		e := &edits[i]
		f := files[e.Path]
		if f == nil {
			f = newFile(e)
			files[e.Path] = f
		}
		f.apply(e)
		if to := e.MovedTo(); to != "" && to != e.Path {
			if replaced := files[to]; replaced != nil && replaced.first != session.FileAdded {
				f.incomplete = true
			}
			delete(files, e.Path)
			files[to] = f
		}
	}
	var changed []session.ChangedFile
	for path, f := range files {
		if f.deleted && files[f.origin] == nil { // it was renamed first
			path = f.origin
		}
		c := session.ChangedFile{Status: f.status(path), Binary: f.binary, Incomplete: f.incomplete, Edit: &f.latest}
		c.Path, c.Outside = relative(path, root)
		if c.Status == session.FileRenamed {
			c.OldPath, _ = relative(f.origin, root)
		}
		f.endStretch()
		c.InOrder = f.stretches > 1
		for _, h := range f.hunks {
			c.Added, c.Removed = c.Added+count(h.Lines, "+"), c.Removed+count(h.Lines, "-")
		}
		if c.Status == "" || c.Status == session.FileModified && len(f.hunks) == 0 && !f.incomplete {
			continue // all that was done to it was undone
		}
		if c.Binary {
			c.Added, c.Removed = 0, 0
		} else if c.Path == hunksOf {
			c.Hunks = f.hunks
		}
		changed = append(changed, c)
	}
	return changed
}

func relative(path, root string) (shown string, outside bool) {
	if inner, under := strings.CutPrefix(path, strings.TrimSuffix(root, "/")+"/"); under && root != "" {
		return inner, false
	}
	return path, root != ""
}

// count returns how many of a hunk's lines have a mark.
func count(lines, mark string) int {
	n := strings.Count(lines, "\n"+mark)
	if strings.HasPrefix(lines, mark) {
		n++
	}
	return n
}

// file follows one file through its edits. A stretch of edits that fit one another gives one net
// diff. An edit that cannot be placed, or that shows the file to have changed unrecorded, ends the stretch.
type file struct {
	origin  string             // its path at first
	first   session.FileStatus // what its first edit did
	deleted bool
	latest  session.EditRef

	text      text           // of the present stretch
	hunks     []session.Hunk // of those before it
	stretches int

	binary, incomplete bool
}

func newFile(e *Edit) *file {
	f := &file{origin: e.Path, first: session.FileModified}
	switch e.Note {
	case session.NoteNew:
		f.first, f.text.whole = session.FileAdded, true
	case session.NoteWhole:
		f.first = session.FileWritten
	}
	return f
}

func (f *file) apply(e *Edit) {
	f.latest, f.binary, f.deleted = e.By, f.binary || e.Binary, e.Note == session.NoteDeleted
	switch {
	case e.Note == session.NoteNew || e.Note == session.NoteWhole:
		f.rewrite(e.Hunks)
	case f.deleted:
		f.remove(e.Hunks)
	case e.Note == session.NoteCell:
		f.incomplete = true
		f.list(e.Hunks)
	case !slices.ContainsFunc(e.Hunks, unnumbered):
		f.patch(e.Hunks)
	default:
		for _, h := range e.Hunks {
			if !f.text.replace(h) {
				f.list([]session.Hunk{h})
			}
		}
	}
}

func (f *file) patch(hunks []session.Hunk) {
	switch {
	case f.text.fits(hunks):
		f.text.patch(hunks)
	case new(text).fits(hunks):
		f.endStretch()
		f.text.patch(hunks)
	default:
		f.list(hunks)
	}
}

// rewrite gives the file the new side of hunks, in place of all that it has.
func (f *file) rewrite(hunks []session.Hunk) {
	if !f.text.whole {
		f.endStretch()
		f.incomplete, f.text.whole = true, true
	}
	var lines []string
	for _, h := range hunks {
		lines = append(lines, side(h, '+')...)
	}
	f.text.rewrite(lines)
}

// remove takes the file's lines away. hunks has them if the record does.
func (f *file) remove(hunks []session.Hunk) {
	switch {
	case f.text.whole:
		f.text.rewrite(nil)
	case len(hunks) == 0:
		f.endStretch()
		f.incomplete, f.text.whole = true, true
	default:
		f.patch(hunks)
		if len(f.text.now) > 0 { // it had lost lines unrecorded
			f.endStretch()
		}
		f.text.whole = true
	}
}

// list adds hunks as they are, as a stretch of their own.
func (f *file) list(hunks []session.Hunk) {
	f.endStretch()
	f.hunks = append(f.hunks, hunks...)
	f.stretches++
}

func (f *file) endStretch() {
	if hunks := f.text.diff(); len(hunks) > 0 {
		f.hunks = append(f.hunks, hunks...)
		f.stretches++
	}
	f.text = text{}
}

// status returns "" for a file that was made and deleted again.
func (f *file) status(path string) session.FileStatus {
	switch {
	case f.deleted && f.first == session.FileAdded:
		return ""
	case f.deleted:
		return session.FileDeleted
	case path != f.origin && f.first == session.FileModified:
		return session.FileRenamed
	default:
		return f.first
	}
}
