package store

import (
	"maps"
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
	file   wantedFile
	latest map[int64]editPlace // by session key
	all    keySet
}

// wantedFile says which paths are one file.
type wantedFile struct {
	ending pathKey
	whole  map[pathKey]bool // if nil, any path with that ending will do
}

func (f wantedFile) has(path pathKey) bool { return f.whole == nil || f.whole[path] }

func (e *editors) keys() []int64 { return slices.Collect(maps.Keys(e.latest)) }

// narrow adds to c that a session is one of e. Nil adds nothing.
func (e *editors) narrow(c conditions) conditions {
	if e == nil {
		return c
	}
	return e.all.narrow(c, `key`)
}

// editorsOf takes a whole path or its last parts. It returns nil for no path.
func (t *tx) editorsOf(path string) *editors {
	if path == "" {
		return nil
	}
	e := &editors{file: t.fileAt(path), latest: map[int64]editPlace{}}
	var at editPlace
	var file pathKey
	columns, dest := `session, MAX(seq)`, []any{&at.session, &at.seq}
	if e.file.whole != nil {
		columns, dest = columns+`, path`, append(dest, (*string)(&file))
	}
	t.fail(t.each(`SELECT `+columns+` FROM edits WHERE path >= ? AND path < ? GROUP BY path, session`,
		[]any{e.file.ending, e.file.ending.end()}, dest, func() error {
			if e.file.has(file) && at.seq > e.latest[at.session].seq {
				e.latest[at.session] = at
			}
			return nil
		}))
	t.dropInherited(e)
	for added := e.keys(); len(added) > 0; {
		added = t.addParents(e, added)
	}
	e.all = t.keySetOf(e.keys())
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
	var key int64
	var inherited int
	forks := t.keySetOf(e.keys()).narrow(conditions{}.and(`forked_from <> ''`), `key`)
	t.fail(t.each(`SELECT key, inherited FROM sessions`+forks.where(), forks.args, []any{&key, &inherited}, func() error {
		if e.latest[key].seq <= inherited {
			delete(e.latest, key)
		}
		return nil
	}))
}

// addParents adds the sessions that some of e are subagents of, and returns those that are new.
// Each gets the edit of the subagent that was last at work.
func (t *tx) addParents(e *editors, of []int64) (added []int64) {
	var child, parent int64
	pairs := t.keySetOf(of).narrow(conditions{}.and(`s.listed = 1 AND s.parent_id <> '' AND p.id = s.parent_id`), `s.key`)
	t.fail(t.each(`SELECT s.key, p.key FROM sessions s CROSS JOIN sessions p`+pairs.where()+
		` ORDER BY s.parent_id DESC, s.archived DESC, s.last_seen DESC`, // as subagents_by_time has them
		pairs.args, []any{&child, &parent}, func() error {
			if _, known := e.latest[parent]; !known {
				e.latest[parent], added = e.latest[child], append(added, parent)
			}
			return nil
		}))
	return added
}

// latestEdits returns, by id, the edit of each session on a page. It is nil if e is.
func (t *tx) latestEdits(e *editors, page *Page) map[string]Edit {
	if e == nil {
		return nil
	}
	listed, keys, edits := slices.Concat(page.Connected, page.Pinned, page.Sessions), map[string]int64{}, map[string]Edit{}
	t.together(func() {
		for i := range listed {
			var key int64
			t.scan(`SELECT key FROM sessions WHERE id = ?`, []any{listed[i].ID}, &key)
			keys[listed[i].ID] = key
		}
	})
	t.lastly(func() {
		for id, key := range keys {
			edits[id] = t.editAt(e.latest[key], e.file)
		}
	})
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
