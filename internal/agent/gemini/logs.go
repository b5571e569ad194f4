package gemini

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
)

const chatsFolder = "chats"

// logs returns the usual place, and the one that the macOS sandbox uses instead.
func logs(env agent.Env, home string) []agent.Log {
	all := []agent.Log{logIn(home, env.Excluded)}
	if sandboxed := filepath.Join(env.Dir("GEMINI_CLI_HOME"), ".cache", ".gemini"); isFolder(sandboxed) {
		all = append(all, logIn(sandboxed, env.Excluded))
	}
	return all
}

func logIn(home string, excluded []string) agent.Log {
	known := newProjects(home, excluded)
	return agent.Log{
		Root: filepath.Join(home, "tmp"), Depth: 3, Match: isTranscript, Identify: identify, Key: key, Split: split,
		NewParser: func(path, _ string) agent.Parser { return newParser(path, known) }, Directory: known.directoryOf,
	}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isTranscript accepts PROJECT/chats/session-*.jsonl, subagents' files in
// PROJECT/chats/PARENT, and the .json documents of older versions.
func isTranscript(rel string) bool {
	parts := strings.Split(rel, "/")
	if ext := strings.ToLower(path.Ext(rel)); ext != ".jsonl" && ext != ".json" || len(parts) < 3 || parts[1] != chatsFolder {
		return false
	}
	return len(parts) == 4 || strings.HasPrefix(parts[2], "session-")
}

// identify goes by the first line, since a name holds only the start of the id.
func identify(_, firstLine string) string { return gjson.Get(firstLine, "sessionId").Str }

// locate returns the project folder of a transcript and, if it is a subagent's,
// the session that ran it.
func locate(file string) (project, parentID string) {
	dir := filepath.Dir(file)
	if filepath.Base(dir) != chatsFolder {
		dir, parentID = filepath.Dir(dir), filepath.Base(dir)
	}
	return filepath.Dir(dir), parentID
}
