package daemon

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each folder under internal, which others it may use.
// Only the wiring, daemon and cli, may use them all.
var mayImport = map[string][]string{
	"session":   nil,
	"proc":      nil,
	"config":    nil,
	"version":   nil,
	"service":   {"setup"},
	"demo":      nil,
	"redact":    {"session"},
	"auth":      {"session"},
	"datadir":   {"auth", "proc"},
	"agent":     {"agent", "session", "proc"},
	"herdr":     {"agent", "session"},
	"hook":      {"agent", "session", "proc", "datadir"},
	"mcp":       {"agent", "session", "proc", "redact"},
	"mcptools":  {"server", "session", "redact"},
	"setup":     {"agent"},
	"doctor":    {"agent", "session", "setup", "history", "store", "spool", "datadir"},
	"workspace": {"session"},
	"host":      {"host", "agent", "session", "proc", "workspace"},
	"catalog":   {"session", "store", "live", "workspace"},
	"desk":      {"session", "auth", "live"},
	"tmux":      {"session"},
	"notify":    {"notify", "session", "auth", "live", "store", "redact"},
	"live":      {"session"},
	"fleet":     {"session", "live", "auth", "desk", "store"},
	"spool":     {"session", "store"},
	"recovery":  {"session", "store", "history", "datadir", "workspace"},
	"search":    {"session"},
	"export":    {"session", "redact", "agent"},
	"store":     {"store", "history", "session", "auth", "search"},
	"history":   {"history", "agent", "session", "store"},
	"server":    {"server", "session", "auth", "live", "store", "redact", "doctor", "workspace", "host", "catalog", "desk", "notify", "search", "export", "agent", "version", "history"},
}

func TestImportRules(t *testing.T) {
	checked := 0
	must(t, filepath.WalkDir("..", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || dir == ".." {
			return err
		}
		area := strings.Split(filepath.ToSlash(dir), "/")[1]
		allowed, ruled := mayImport[area]
		if !ruled {
			if area != "daemon" && area != "cli" {
				t.Errorf("%s has no import rule", area)
			}
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(dir, 0) // a folder with no Go in it imports nothing
		for _, path := range pkg.Imports {
			if ours, ok := strings.CutPrefix(path, "whowaits/"); ok {
				checked++
				if used, _, _ := strings.Cut(strings.TrimPrefix(ours, "internal/"), "/"); !slices.Contains(allowed, used) {
					t.Errorf("%s imports %s", dir, path)
				}
			}
		}
		return nil
	}))
	if checked == 0 {
		t.Error("found no imports to check")
	}
}
