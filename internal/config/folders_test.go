package config

import (
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
)

func TestAgentFoldersFromEachPlace(t *testing.T) {
	const file = `agent_folders = ["acme=~/work/", " Acme = $HOME/work", "other=~/a, b=c"]`
	home := agenttest.NewHome(t)
	home.Write("a, b=c/x", "")
	home.Write(".config/whowaits/config.toml", file)
	for variable, want := range map[string][]string{
		"":                        {"acme=" + home.Path("work"), "other=" + home.Path("a, b=c")},
		"acme=~/one, other=~/two": {"acme=" + home.Path("one"), "other=" + home.Path("two")},
	} {
		s, err := resolveIn(home, map[string]string{"WHOWAITS_AGENT_FOLDERS": variable})
		agenttest.Must(t, err)
		agenttest.Equal(t, variable, s.AgentFolders, want)
	}
	s, _, err := resolve(t, file, nil, "--agent-folders", "acme=here", "--agent-folders", "other=~/two")
	agenttest.Must(t, err)
	here, _ := filepath.Abs("here")
	agenttest.Equal(t, "flags", s.AgentFolders, []string{"acme=" + here, "other=" + filepath.Join(s.Home, "two")})
}

func TestBadAgentFoldersNameTheLine(t *testing.T) {
	for setting, want := range map[string]string{
		`agent_folders = ["~/work"]`:                "not AGENT=FOLDER",
		`agent_folders = ["acme="]`:                 "not AGENT=FOLDER",
		`agent_folders = ["acme=work"]`:             "not a full path",
		`agent_folders = ["acme=~/.acme-*"]`:        "no patterns",
		`agent_folders = ["acme=~/a, other=~/b"]`:   "several folders",
		`agent_folders = ["acme=$WORK/a"]`:          "only a leading ~",
		`agent_folders = ["amce=~/a"]`:              `unknown agent "amce"; did you mean acme?`,
		`agent_folders = ["zed=~/a"]`:               "choose from acme, other",
		"[agent_folders]\nacme = \"~/a\"":           `["AGENT=~/folder"`,
		`agent_folder = ["acme=~/a"]`:               "did you mean agent_folders?",
		"agent_folders = [\"acme=~/a\", [\"x\"]]\n": "wrong form",
	} {
		s, faults, _ := resolve(t, "machine = \"m\"\n"+setting, nil)
		faults = append(faults, s.CheckAgents([]string{"acme", "other"})...)
		if len(faults) != 1 || !strings.Contains(faults[0], "line 2: ") || !strings.Contains(faults[0], want) || s.CheckServe() == nil {
			t.Errorf("%s: got %q, want %q", setting, faults, want)
		}
	}
}
