package all

import (
	"os"
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/sys"
)

func furtherOnes(env agent.Env) agent.Set {
	return Agents(env).Where(func(a agent.Agent) bool { return a.Folder != "" })
}

func TestEveryAgentCanBeReadInAFurtherFolder(t *testing.T) {
	home := agenttest.NewHome(t)
	for _, own := range Known() {
		env := home.Env()
		env.Getenv = func(name string) string { return home.Path("by-" + name) }
		env.Further = []string{own.Name + "=" + home.Path("more")}
		a := furtherOnes(env)[0]
		if len(a.Locations()) == 0 || a.Environ[0] != own.Variables[0]+"="+home.Path("more") {
			t.Errorf("%s is read in %q, with %q", own.Name, a.Locations(), a.Environ)
		}
		for _, path := range a.Locations() {
			agenttest.Equal(t, path+" lies in it", sys.Within(path, a.Folder), true)
		}
		for _, feed := range a.Feeds {
			agenttest.Equal(t, feed.Name()+" names it", strings.HasSuffix(feed.Name(), a.Folder), true)
		}
	}
}

func TestWhatAFurtherFolderMayName(t *testing.T) {
	home := agenttest.NewHome(t)
	for _, c := range []struct{ agent, folder, transcripts, hooks string }{
		{"claude", "work", "work/projects", "work/settings.json"},
		{"claude", "copy/projects", "copy/projects", ""},
		{"gemini", "box", "box/.gemini/tmp", "box/.gemini/settings.json"},
		{"gemini", "box/.gemini", "box/.gemini/tmp", "box/.gemini/settings.json"},
		{"opencode", "share", "share/opencode/opencode.db", ""},
		{"opencode", "share/opencode", "share/opencode/opencode.db", ""},
	} {
		env := home.Env()
		env.Further = []string{c.agent + "=" + home.Path(c.folder)}
		a, hooks := furtherOnes(env)[0], home.Dir
		if a.Hooks != nil {
			hooks = a.Hooks.File
		}
		agenttest.Equal(t, c.folder, []string{a.Locations()[0], hooks}, []string{home.Path(c.transcripts), home.Path(c.hooks)})
	}
}

func TestNoFolderIsReadTwice(t *testing.T) {
	home := agenttest.NewHome(t)
	home.Write(".claude/projects/x", "")
	home.Write("work/settings.json", "{}")
	agenttest.Must(t, os.Symlink(home.Path(".claude"), home.Path("link")))
	agenttest.Must(t, os.Symlink(home.Path(".claude/projects"), home.Path("work/projects")))
	env := home.Env()
	env.Further = []string{"claude=" + home.Path(".claude"), "claude=" + home.Path("link"), "claude=" + home.Path("work")}
	added := furtherOnes(env)
	agenttest.Equal(t, "added", []any{len(added), added[0].Folder, len(added[0].Logs), len(added[0].Feeds)}, []any{1, home.Path("work"), 0, 1})
}
