package store

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"whowaits/internal/history/search"
	"whowaits/internal/session"
)

// projectOf is a session's project in SQL, as Place.ProjectOr has it.
const projectOf = `COALESCE(NULLIF(project, ''), directory)`

// Sighting is a folder of this machine, with the place that some of its sessions have, which may be none.
type Sighting struct {
	Directory string
	session.Place
	Began session.Time // of the latest of them
}

// Sightings returns all that this machine's sessions say of their folders.
func (s *Store) Sightings(ctx context.Context) ([]Sighting, error) {
	var at Sighting
	return getAll(ctx, s, "list the folders of sessions", `
		SELECT directory, project, worktree, MAX(first_seen) FROM sessions WHERE machine = ? AND directory <> '' GROUP BY 1, 2, 3`,
		[]any{s.machine.ID}, &at, &at.Directory, &at.Project, &at.Worktree, &at.Began)
}

// SetPlaces gives this machine's sessions that have no place that of their folder, the most recent
// first. It writes a few at a time, so that other writes go between.
func (s *Store) SetPlaces(ctx context.Context, byFolder map[string]session.Place) error {
	const perWrite = 100
	if len(byFolder) == 0 {
		return nil
	}
	var ids []string
	err := s.read(ctx, func(t *tx) error {
		var id, directory string
		return t.each(`SELECT id, directory FROM sessions WHERE project = '' AND machine = ? ORDER BY last_seen DESC`,
			[]any{t.machine.ID}, []any{&id, &directory}, func() error {
				if byFolder[directory].Project != "" {
					ids = append(ids, id)
				}
				return nil
			})
	})
	for some := range slices.Chunk(ids, perWrite) {
		if err != nil {
			break
		}
		err = s.writeIfRoom(ctx, func(t *tx) error {
			list, args := listOf(some)
			rows, err := t.rows(`WHERE id IN `+list, args...)
			for _, r := range rows {
				t.place(r, r.Directory, byFolder[r.Directory])
				t.save(r)
			}
			return err
		})
	}
	return failedTo("store the projects of sessions", err)
}

// place gives r the place that this machine found for a folder, if r began there and has none yet.
func (t *tx) place(r *row, directory string, found session.Place) {
	if r.Project == "" && cmp.Or(r.Directory, directory) == directory && r.Machine.ID == t.machine.ID {
		r.Place = found
	}
}

// dropStalePlace forgets the place of a session that turns out to have begun in another folder.
func (r *row) dropStalePlace() {
	if r.saved.Directory != "" && r.Directory != r.saved.Directory && r.Place == r.saved.Place {
		r.Place = session.Place{}
	}
}

// Location is where a session works.
type Location struct{ Project, Branch string }

// Locations returns those of some sessions, by id. One that is not stored has none.
func (s *Store) Locations(ctx context.Context, ids []string) (map[string]Location, error) {
	return get(ctx, s, "read the projects of sessions", func(t *tx) (map[string]Location, error) {
		all := map[string]Location{}
		for some := range slices.Chunk(ids, 512) {
			var id string
			var at Location
			list, args := listOf(some)
			t.fail(t.each(`SELECT id, `+projectOf+`, branch FROM sessions WHERE id IN `+list, args, []any{&id, &at.Project, &at.Branch},
				func() error { all[id] = at; return nil }))
		}
		return all, nil
	})
}

// folderMatch selects sessions by a folder or by the last parts of one, which their own folder or their project is or lies below.
type folderMatch struct {
	folder string
	exact  bool // those below it do not count
}

const slash = string(filepath.Separator)

func matchFolder(folder string) folderMatch {
	if trimmed := strings.TrimRight(folder, slash); trimmed != "" && trimmed != filepath.VolumeName(folder) {
		folder = trimmed
	}
	return folderMatch{folder: folder}
}

// part returns what a path that matches has, once a slash is added to it, and whether it must begin with that.
func (m folderMatch) part() (part string, atStart bool) {
	part = strings.TrimRight(m.folder, slash) + slash
	if filepath.IsAbs(m.folder) {
		return part, true
	}
	return slash + part, false
}

func (m folderMatch) narrow(c conditions) conditions {
	if m.folder == "" {
		return c
	}
	if m.exact {
		return c.and(`(directory = ? OR project = ?)`, m.folder, m.folder)
	}
	part, atStart := m.part()
	found := `> 0`
	if atStart {
		found = `= 1`
	}
	// A path of another system is taken for a name, and matches only itself.
	return c.and(`(instr(directory || ?, ?) `+found+` OR instr(project || ?, ?) `+found+` OR directory = ?)`, slash, part, slash, part, m.folder)
}

func (m folderMatch) matches(s *session.Session) bool {
	part, atStart := m.part()
	return m.folder == "" || slices.ContainsFunc([]string{s.Directory, s.Project}, func(path string) bool {
		at := strings.Index(path+slash, part)
		return path == m.folder || !m.exact && (at == 0 || at > 0 && !atStart)
	})
}

// narrowList is narrow for the lists, whose indexes have the haystack: it spares reading most rows.
func (m folderMatch) narrowList(c conditions) conditions {
	if m.folder == "" {
		return c
	}
	return m.narrow(c.and(`instr(haystack, ?) > 0`, search.Fold(m.folder)))
}

// matchProject returns the match for a list's filter. A project leaves out the other projects below it.
func (t *tx) matchProject(value string) folderMatch {
	m := matchFolder(value)
	if m.folder != "" {
		m.exact = t.exists(`SELECT 1 FROM sessions WHERE listed = 1 AND nested = 0 AND instr(haystack, ?) > 0 AND `+projectOf+` = ? LIMIT 1`,
			search.Fold(m.folder), m.folder)
	}
	return m
}
