package store

import (
	"slices"
	"strings"

	"whowaits/internal/session"
)

// Edit is a call that changed a file.
type Edit struct {
	session.EditRef
	Path string // whole, unless the session's folder is not known
}

// editPlace is where a call lies.
type editPlace struct {
	session int64
	seq     int
}

// editors holds the sessions that changed one file, themselves or through subagents.
type editors struct {
	file     wantedFile
	latest   map[int64]editPlace // by session key
	marks    []byte              // by session key: 1 for those in latest
	blobType string              // in this database's SQL
}

// wantedFile says which paths are one file.
type wantedFile struct {
	ending pathKey
	whole  map[pathKey]bool // if nil, any path with that ending will do
}

func (f wantedFile) has(path pathKey) bool { return f.whole == nil || f.whole[path] }

// isMarked returns the condition, which takes args, that a column has the key of one of e. A list runs
// several queries, each of which would have to index thousands of keys anew if it got them as a list.
func (e *editors) isMarked(column string) string {
	return `substr(CAST(? AS ` + e.blobType + `), CAST(` + column + ` AS INTEGER) + 1, 1) = ?`
}

func (e *editors) args() []any { return []any{e.marks, []byte{1}} }

// narrow adds to c that a session is one of e. Nil adds nothing.
func (e *editors) narrow(c conditions) conditions {
	if e == nil {
		return c
	}
	return c.and(e.isMarked(`key`), e.args()...)
}

// editorsOf takes a whole path or its last parts. It returns nil for no path.
func (t *tx) editorsOf(path string) *editors {
	if path == "" {
		return nil
	}
	var lastKey int64
	t.scan(`SELECT COALESCE(MAX(key), 0) FROM sessions`, nil, &lastKey)
	e := &editors{file: t.fileAt(path), latest: map[int64]editPlace{}, marks: make([]byte, lastKey+1), blobType: `BLOB`}
	if t.remote {
		e.blobType = `BYTEA`
	}
	var at editPlace
	var file pathKey
	columns, dest := `session, MAX(seq)`, []any{&at.session, &at.seq}
	if e.file.whole != nil {
		columns, dest = columns+`, path`, append(dest, (*string)(&file))
	}
	t.fail(t.each(`SELECT `+columns+` FROM edits WHERE path >= ? AND path < ? GROUP BY path, session`,
		[]any{e.file.ending, e.file.ending.end()}, dest, func() error {
			if e.file.has(file) && at.seq > e.latest[at.session].seq && 0 < at.session && at.session <= lastKey {
				e.latest[at.session], e.marks[at.session] = at, 1
			}
			return nil
		}))
	t.dropInherited(e)
	for grown := len(e.latest) > 0; grown; {
		grown = t.addParents(e)
	}
	return e
}

// fileAt takes a whole path for the same file in every worktree of its project.
func (t *tx) fileAt(path string) wantedFile {
	path = tidyPath(path, "")
	if !isWhole(path) {
		for strings.HasPrefix(path, "../") {
			path = path[len("../"):]
		}
		return wantedFile{ending: keyOf(path)}
	}
	var place session.Place
	places, err := collect(t, `SELECT DISTINCT project, worktree FROM sessions WHERE worktree <> '' AND worktree <> project`,
		nil, &place, &place.Project, &place.Worktree)
	t.fail(err)
	within, project, tops := path, "", map[string][]string{}
	for _, p := range places {
		for _, top := range []string{tidyPath(p.Project, ""), tidyPath(p.Worktree, "")} {
			tops[p.Project] = append(tops[p.Project], top)
			// One worktree may lie inside another.
			if rest, under := strings.CutPrefix(path, top+"/"); under && len(rest) < len(within) {
				within, project = rest, p.Project
			}
		}
	}
	f := wantedFile{ending: keyOf(within), whole: map[pathKey]bool{keyOf(path): true}}
	for _, top := range tops[project] {
		f.whole[keyOf(top+"/"+within)] = true
	}
	return f
}

// dropInherited takes out the forks whose edits are all copies of another session's.
func (t *tx) dropInherited(e *editors) {
	var lastCopied editPlace
	forks, err := collect(t, `SELECT key, inherited FROM sessions WHERE forked_from <> '' AND `+e.isMarked(`key`),
		e.args(), &lastCopied, &lastCopied.session, &lastCopied.seq)
	t.fail(err)
	for _, fork := range forks {
		if e.latest[fork.session].seq <= fork.seq {
			delete(e.latest, fork.session)
			e.marks[fork.session] = 0
		}
	}
}

// addParents adds the sessions whose subagents are among e, and reports whether any was new.
// Each gets the edit of the subagent that was last at work.
func (t *tx) addParents(e *editors) (grown bool) {
	var pair struct{ child, parent int64 }
	pairs, err := collect(t, `
		SELECT s.key, p.key FROM sessions s CROSS JOIN sessions p
		WHERE s.listed = 1 AND s.parent_id <> '' AND `+e.isMarked(`s.key`)+` AND p.id = s.parent_id
		ORDER BY s.last_seen DESC, s.id`, e.args(), &pair, &pair.child, &pair.parent)
	t.fail(err)
	for _, p := range pairs {
		if e.marks[p.parent] == 0 {
			e.latest[p.parent], e.marks[p.parent], grown = e.latest[p.child], 1, true
		}
	}
	return grown
}

// latestEdits returns, by id, the edit of each session on a page. It is nil if e is.
func (t *tx) latestEdits(e *editors, page *Page) map[string]Edit {
	if e == nil {
		return nil
	}
	edits := map[string]Edit{}
	for _, s := range slices.Concat(page.Connected, page.Pinned, page.Sessions) {
		var key int64
		t.scan(`SELECT key FROM sessions WHERE id = ?`, []any{s.ID}, &key)
		edits[s.ID] = t.editAt(e.latest[key], e.file)
	}
	return edits
}

func (t *tx) editAt(at editPlace, file wantedFile) (edit Edit) {
	var numbering, path string
	t.fail(t.each(`
		SELECT s.id, s.numbering, e.path FROM edits e JOIN sessions s ON s.key = e.session
		WHERE e.session = ? AND e.seq = ? ORDER BY e.path`, []any{at.session, at.seq}, []any{&edit.SessionID, &numbering, &path},
		func() error {
			if strings.HasPrefix(path, string(file.ending)) && file.has(pathKey(path)) {
				edit.MessageID, edit.Path = session.Numbering(numbering).IDs().Of(at.seq), pathKey(path).path()
				return errEnough
			}
			return nil
		}))
	return edit
}
