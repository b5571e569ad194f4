package takeout

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
)

// isPlain reports whether a name, which a header gave, stays below the folder that it is joined to.
func isPlain(name string) bool {
	return name != "." && fs.ValidPath(name) && filepath.IsLocal(name) && !strings.Contains(name, `\`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// locator finds an agent's transcripts by their file names, since they are moved and compressed.
type locator struct {
	logs  []agent.Log
	paths map[string]string // by unpacked file name; nil until it is needed
}

// at returns the path of f or of its compressed form, if anything is there.
func at(f file) (found string, ok bool) {
	for _, candidate := range []string{f.path(), f.path() + ".zst"} {
		if _, err := os.Lstat(candidate); err == nil {
			return candidate, true
		}
	}
	return "", false
}

// find returns where the agent has t now.
func (l *locator) find(t *ingest.Transcript) (found string, ok bool) {
	found, ok = at(fileOf(t))
	if ok && isPlain(t.Name) {
		return found, true
	}
	found, ok = l.all()[path.Base(t.Name)]
	// Some agents give all transcripts one name, and tell them apart by their folders.
	return found, ok && t.Log.Identify(ingest.Unpacked(found), "") == t.Log.Identify(filepath.Join(t.Log.Root, t.Name), "")
}

func (l *locator) all() map[string]string {
	if l.paths == nil {
		l.paths = map[string]string{}
		for i := range l.logs {
			if l.logs[i].Identify != nil {
				l.list(&l.logs[i], "", l.logs[i].Depth)
			}
		}
	}
	return l.paths
}

// list follows links, which the depth keeps from going on for ever.
func (l *locator) list(log *agent.Log, folder string, depth int) {
	entries, _ := os.ReadDir(filepath.Join(log.Root, filepath.FromSlash(folder))) // what we cannot read, nor can the agent
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if !entry.IsDir() && log.Match(name) {
			l.paths[ingest.Unpacked(entry.Name())] = filepath.Join(log.Root, filepath.FromSlash(name))
		} else if depth > 0 && !entry.Type().IsRegular() {
			l.list(log, name, depth-1)
		}
	}
}
