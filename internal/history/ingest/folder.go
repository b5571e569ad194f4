package ingest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/sys"
)

// folder is a folder that may hold transcripts.
type folder struct {
	path     string
	log      *log
	parent   *folder // nil for a root
	depth    int
	modified time.Time   // as last listed
	info     fs.FileInfo // of a root, as last listed; nil while it is not there
	files    map[string]*file
	children map[string]*folder
	faulty   map[string]bool // the paths of the entries that are reported as unreadable
}

func (t *tree) addFolder(l *log, path string, parent *folder) *folder {
	d := &folder{path: path, log: l, parent: parent, files: map[string]*file{}, children: map[string]*folder{}}
	if parent != nil {
		d.depth, parent.children[path] = parent.depth+1, d
	}
	t.folders[path] = d
	return d
}

// list reads d, and the folders in it that are new.
func (t *tree) list(d *folder) {
	info, err := os.Stat(d.path)
	var entries []os.DirEntry
	if err == nil && d.parent == nil {
		t.enterRoot(d, info)
	}
	if err == nil {
		// Watch first: what appears after the listing then raises an event.
		d.modified = info.ModTime()
		t.watches.add(d)
		entries, err = os.ReadDir(d.path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		t.removeFolder(d)
		return
	}
	if err != nil {
		t.watches.remove(d) // no event will tell when the failure has passed
		d.modified = time.Time{}
		d.log.client.noteProblem("cannot list a folder of transcripts", d.path, err)
		return
	}
	d.log.client.clearProblem(d.path)
	present := make(map[string]bool, len(entries))
	for _, entry := range entries {
		path := filepath.Join(d.path, entry.Name())
		present[path] = true
		if t.folders[path] == nil && (!entry.Type().IsRegular() || d.wants(path) || d.faulty[path]) {
			t.visit(d, entry.Name())
		}
	}
	for path, f := range d.files {
		if !present[path] {
			t.remove(f)
		}
	}
	for path := range d.faulty {
		if !present[path] {
			d.noteEntry(path, nil)
		}
	}
	for path, child := range d.children {
		if !present[path] {
			t.removeFolder(child)
		}
	}
}

// enterRoot notes which folder a root is now. If that is another than before, so are all
// those below it, and their watches are of no use.
func (t *tree) enterRoot(d *folder, info fs.FileInfo) {
	if d.info != nil && os.SameFile(info, d.info) {
		return
	}
	t.removeFolder(d)
	d.info, d.log.shared = info, isShared(d.path)
}

func (d *folder) wants(path string) bool {
	rel := filepath.ToSlash(strings.TrimPrefix(path[len(d.log.Root):], string(filepath.Separator)))
	return d.log.Match(rel) || d.log.isTitle(rel)
}

// visit looks at one entry of d that is not a known folder.
func (t *tree) visit(d *folder, name string) {
	path := filepath.Join(d.path, name)
	wanted := d.wants(path)
	if !wanted && d.depth >= d.log.Depth {
		return
	}
	info, err := agent.StatEntry(path, wanted)
	d.noteEntry(path, err)
	switch {
	case err != nil:
	case info.Mode().IsRegular() && wanted:
		f := t.files[path]
		if f == nil {
			f = t.addFile(d, path)
		}
		t.see(f, info)
	case info.IsDir() && d.depth < d.log.Depth && !loops(d, path):
		t.list(t.addFolder(d.log, path, d))
	}
}

// noteEntry records why an entry of d is passed over, or with nil that it is not.
func (d *folder) noteEntry(path string, err error) {
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		if d.faulty == nil {
			d.faulty = map[string]bool{}
		}
		d.faulty[path] = true
		d.log.client.noteProblem("passing over an entry among the transcripts", path, err)
	case d.faulty[path]:
		delete(d.faulty, path)
		d.log.client.clearProblem(path)
	}
}

// loops reports whether path, an entry of d, is a link to something that the
// scan reaches anyway or that contains the scan.
func loops(d *folder, path string) bool {
	if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return err != nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return true
	}
	for ; d != nil; d = d.parent {
		if above, err := filepath.EvalSymlinks(d.path); err != nil || sys.Within(target, above) || sys.Within(above, target) {
			return true
		}
	}
	return false
}

// removeFolder forgets what d held. A root stays, to be looked for again.
func (t *tree) removeFolder(d *folder) {
	for _, f := range d.files {
		t.remove(f)
	}
	for _, child := range d.children {
		t.removeFolder(child)
	}
	for path := range d.faulty {
		d.noteEntry(path, nil)
	}
	t.watches.remove(d)
	d.log.client.clearProblem(d.path)
	d.modified, d.info = time.Time{}, nil
	if d.parent != nil {
		delete(d.parent.children, d.path)
		delete(t.folders, d.path)
	}
}
