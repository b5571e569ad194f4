package opencode

import (
	"cmp"
	"path/filepath"

	"whowaits/internal/agent"
)

// databases returns the file that OpenCode would open. It takes a relative
// OPENCODE_DB to be in its data folder.
func databases(env agent.Env) []agent.Database {
	path := cmp.Or(env.Getenv("OPENCODE_DB"), "opencode.db")
	if path == ":memory:" {
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(env.Dir("XDG_DATA_HOME", ".local", "share"), "opencode", path)
	}
	return []agent.Database{{Path: path, List: list, Grown: grown, NewReader: newReader, Replay: replay}}
}
