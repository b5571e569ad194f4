package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestSetupInFurtherFolders(t *testing.T) {
	const own = "{\"hooks\": {}}\n"
	const theirs = `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"/Users/b/bin/whowaits hook claude --data /Users/b"}]}]}}`
	u := newUser(t, "claude")
	u.write(".config/whowaits/config.toml", `agent_folders = ["claude=~/work", "claude=~/synced", "claude=~/unmounted"]`)
	u.write("work/settings.json", own)
	u.write("synced/settings.json", theirs)
	u.run(nil, "doctor", 0, "Claude Code, further folder: "+filepath.Join(u.home, "work"), "whowaits setup claude=", "what was read from it is kept")
	u.run(nil, "setup --yes", 0, "work: set up", "another machine's", "missing or empty")
	_, err := os.Stat(filepath.Join(u.home, "unmounted"))
	agenttest.Equal(t, "after setup", []any{strings.Contains(u.read("work/settings.json"), "hook claude"), u.read("synced/settings.json"), os.IsNotExist(err)},
		[]any{true, theirs, true})
	u.run(nil, "doctor", 0, "ok       Hooks: installed in "+filepath.Join(u.home, "work"))
	u.run(nil, "setup --remove --yes", 0)
	agenttest.Equal(t, "after removal", []string{u.read("work/settings.json"), u.read(".claude/settings.json"), u.read("synced/settings.json")}, []string{own, "", theirs})

	u.run(nil, "setup claude=~/synced --yes", 0, "synced: set up")
	agenttest.Equal(t, "the own folder", u.read(".claude/settings.json"), "")
	u.run(nil, "setup claude=~/unmounted --yes", 2, "is not there")
	u.run(nil, "setup opencode=~/work --yes", 2, "takes no hooks of its own")
}

func TestDoctorTellsOfDriftWithNoDaemon(t *testing.T) {
	u := newUser(t)
	u.write(".claude/projects/p/a.jsonl", strings.Repeat(`{"type":"novel","version":"9.1.0"}`+"\n", 12))
	u.run(nil, "doctor", 0, "WARNING  Format: Claude Code 9.1.0", "12 of its newest 12", "originals are kept, and will be read after an upgrade")
}

func TestDoctorShowsAHooksFailureUntilOneSucceeds(t *testing.T) {
	u := newUser(t, "claude")
	u.write("data/token", "")
	hook := func(event string) {
		t.Helper()
		agenttest.Equal(t, "what the hook prints", u.run(strings.NewReader(event), "hook claude", 0), "")
	}
	hook(`{"prompt": hunter2`)
	report := u.run(nil, "doctor", 0, "BROKEN   Last hook call: failed at 20", "not a JSON object")
	agenttest.Equal(t, "it quotes the event", strings.Contains(report+u.read("data/hooks/claude/last.failure"), "hunter"), false)
	hook(`{"hook_event_name":"UserPromptSubmit","session_id":"s"}`)
	agenttest.Equal(t, "it is still told", strings.Contains(u.run(nil, "doctor", 0), "Last hook call"), false)
}
