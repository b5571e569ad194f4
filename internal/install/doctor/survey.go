package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
	"whowaits/internal/session"
)

const maxSkipped = 50

// tally is what can be told of transcripts without an index: how many there
// are, and which cannot be opened.
type tally struct{ ingest.Health }

func survey(a agent.Agent) ingest.Health {
	var t tally
	for _, log := range a.Logs {
		if log.Identify != nil && t.location(log.Root) {
			t.folder(log, "", log.Depth)
		}
	}
	for _, database := range a.Databases {
		if t.location(database.Path) {
			t.file(database.Path)
		}
	}
	return t.Health
}

// location notes a path that is looked at, and reports whether it exists.
func (t *tally) location(path string) bool {
	_, err := os.Stat(path)
	exists := !errors.Is(err, fs.ErrNotExist)
	t.Locations = append(t.Locations, ingest.Location{Path: path, Exists: exists})
	return exists
}

// folder follows symlinks, as the index does; depth ends any loop.
func (t *tally) folder(log agent.Log, prefix string, depth int) {
	dir := filepath.Join(log.Root, prefix)
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.skip(dir, err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		wanted := log.Match(prefix + entry.Name())
		if !wanted && depth == 0 {
			continue
		}
		switch info, err := agent.StatEntry(path, wanted); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			t.skip(path, err)
		case info.IsDir() && depth > 0:
			t.folder(log, prefix+entry.Name()+"/", depth-1)
		case info.Mode().IsRegular() && wanted:
			t.file(path)
			t.Newest.Note(path, session.TimeOf(info.ModTime()))
		}
	}
}

func (t *tally) file(path string) {
	t.Files++
	if f, _, err := agent.Open(path); err != nil {
		t.skip(path, err)
	} else {
		_ = f.Close()
	}
}

func (t *tally) statusFiles(dir string) {
	entries, _ := os.ReadDir(dir) // its feed tells of a failure
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); filepath.Ext(path) == ".json" {
			if _, err := agent.ReadFile(path, agent.MaxStateFile); err != nil && !errors.Is(err, fs.ErrNotExist) {
				t.skip(path, err)
			}
		}
	}
}

func (t *tally) skip(path string, err error) {
	if len(t.Problems) == maxSkipped {
		t.MoreProblems++
		return
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	t.Problems = append(t.Problems, ingest.Unreadable(path, err.Error()))
}
