package pi

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

const (
	homeVariable     = "PI_CODING_AGENT_DIR"
	sessionsVariable = "PI_CODING_AGENT_SESSION_DIR"
)

func homeOf(env agent.Env) string {
	return cmp.Or(absolute(env, env.Getenv(homeVariable)), env.Dir(homeVariable, ".pi", "agent"))
}

// absolute returns a path with its leading ~ expanded, as Pi does, or "" if it is relative.
func absolute(env agent.Env, folder string) string {
	if below, found := strings.CutPrefix(filepath.ToSlash(folder)+"/", "~/"); found {
		return filepath.Join(env.Home, below)
	}
	if filepath.IsAbs(folder) {
		return filepath.Clean(folder)
	}
	return ""
}

// logs returns Pi's own folder of sessions, which has one for each project, and before it any that the
// user chose, which is flat. A relative choice names a folder in each project, and those are not known.
func logs(env agent.Env, home string) []agent.Log {
	if env.NoLogs {
		return nil
	}
	own := logAt(filepath.Join(home, "sessions"), 1)
	settings, _ := agent.ReadFile(filepath.Join(home, "settings.json"), agent.MaxStateFile) // unreadable ones set nothing
	chosen := absolute(env, cmp.Or(env.Getenv(sessionsVariable), gjson.GetBytes(settings, "sessionDir").Str))
	if chosen == "" || chosen == own.Root || filepath.Dir(chosen) == own.Root {
		return []agent.Log{own}
	}
	return []agent.Log{logAt(chosen, 0), own}
}

func logAt(root string, depth int) agent.Log {
	return agent.Log{Root: root, Depth: depth, Match: isTranscript, Identify: identify, NewParser: newParser, Key: lineKey}
}

func isTranscript(rel string) bool { return strings.EqualFold(path.Ext(rel), ".jsonl") }

// identify goes by the header alone, as Pi does: the file may have any name.
func identify(_, firstLine string) string {
	var kind, id string
	agent.Pick(gjson.Parse(strings.TrimPrefix(firstLine, "\uFEFF")), "type", &kind, "id", &id)
	if kind != "session" {
		return ""
	}
	return id
}

// idInName returns the id in the path of a transcript that Pi named TIME_ID.jsonl, on any system.
// A transcript that the user named goes by that name.
func idInName(file string) string {
	name := strings.TrimSuffix(file[strings.LastIndexAny(file, `/\`)+1:], ".jsonl")
	_, id, _ := strings.Cut(name, "Z_")
	return cmp.Or(id, name)
}

// lineKey leaves out an entry's id, which the first format lacks: Pi makes ids up when it opens such a file.
func lineKey(line string) (id string, at session.Time) {
	var kind, stamp string
	agent.Pick(gjson.Parse(line), "type", &kind, "timestamp", &stamp)
	if stamp == "" {
		return "", 0
	}
	return kind + " " + stamp, session.ParseTime(stamp)
}
