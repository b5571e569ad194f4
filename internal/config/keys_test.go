package config

import (
	"strings"
	"testing"
)

const aWorkspace = "[[workspaces]]\npath = '/a'\n"

func TestAFaultNamesItsLineAndTheLikelyKey(t *testing.T) {
	for file, want := range map[string]string{
		"\nexcludes = ['/x']":             `line 2: unknown setting "excludes"; did you mean exclude?`,
		"exlcude = ['/x']":                "did you mean exclude?",
		"excluded_folders = ['/x']":       "did you mean exclude?",
		"retention = 30":                  "did you mean retention_days?",
		"dtaa = '/x'":                     "did you mean data?",
		"db_url = 'postgres://'":          "did you mean db?",
		"colour = 'red'":                  `line 1: unknown setting "colour"; remove it`,
		"config = '/x'":                   `unknown setting "config"`,
		"token = 'hush'":                  "set the variable WHOWAITS_TOKEN",
		"trusted = true":                  "trusted must stand below a [[workspaces]] line",
		"notify.grace = '1s'":             `line 1: unknown table "notify"`,
		"[serve]\n\nexclude = ['/x']":     "line 3: exclude must stand above the first table",
		"[nothing]":                       `line 1: unknown setting "nothing"`,
		"[exclude]\npaths = ['/x']":       "line 1: exclude has the wrong form",
		"[[workspace]]\npath = '/a'":      "did you mean [[workspaces]]?",
		"[workspaces]\npath = '/a'":       "line 1: workspaces has the wrong form",
		"workspaces = [{pth = '/a'}]":     `line 1: unknown setting "pth" in [[workspaces]]; did you mean path?`,
		aWorkspace + "exclude = ['/x']":   "line 3: exclude must stand above the first table",
		aWorkspace + "excludes = ['/x']":  "did you mean exclude? It must stand above the first table",
		aWorkspace + "trust = true":       "did you mean trusted?",
		aWorkspace + "Path = '/b'":        "line 3: the workspace has path twice",
		aWorkspace + "[[workspaces]]":     "line 3: a workspace has no path",
		aWorkspace + "[workspaces.x]":     `line 3: unknown setting "x" in [[workspaces]]`,
		aWorkspace + aWorkspace + "a = 1": `line 5: unknown setting "a"`,
		"[agents]\nexclude = ['/x']":      "line 2: exclude must stand above the first table",
		"[agents]\nexcludes = '/x'":       "line 2: exclude must stand above the first table",
		"[agents.x]\ncommand = 'x'":       "line 1: the agent x is a table",
		"[agents.x]\nexclude = ['/x']":    "line 2: exclude must stand above the first table",
		"[agents]\nx = ['a', 1]":          "line 2: the agent x has no command",
		"machine =\u00a0'a'":              "a no-break space",
		"machine = “a”":                   "a curly quote",
		"machine = 7":                     "line 1: machine has the wrong form",
		"ntfy_token = ['hush']":           "line 1: ntfy_token has the wrong form",
		"exclude = true":                  "exclude has the wrong form",
		"exclude = [['/x']]":              "exclude has the wrong form",
		"addr = 'a:1'\n\naddr = 'b:1'":    "line 3",
		"\nmax_sessions = 0":              "line 2: max_sessions is 0",
		"\nexclude = ['/src/*']":          "line 2: exclude has",
		"\nnotify_events = ['done']":      "line 2: notify_events has",
	} {
		_, faults, err := resolve(t, file, nil)
		if err == nil {
			t.Errorf("%q was accepted", file)
			continue
		}
		said := strings.Join(append(faults, err.Error()), "\n")
		if !strings.Contains(said, "config.toml, line ") || !strings.Contains(said, want) || strings.Contains(said, "hush") {
			t.Errorf("%q: got %s, want %q", file, said, want)
		}
	}
}

func TestAnAgentMayHaveAnyOtherName(t *testing.T) {
	s, _, err := resolve(t, "[agents]\nclaude = 'a'\nagent2 = 'b'\nmy-agent = 'c'\ndatadog = 'd'", nil)
	if err != nil || len(s.Hosting.Agents) != 4 {
		t.Errorf("got %v, %v", s.Hosting.Agents, err)
	}
}

func TestAKeyThatAFlagOverridesIsStillChecked(t *testing.T) {
	if s, _, err := resolve(t, "timeline_days = 'many'", nil, "--timeline-days=3"); err == nil || s.TimelineDays != 3 {
		t.Errorf("got %d, %v", s.TimelineDays, err)
	}
}

func TestTheDataFolderIsFoundDespiteAFault(t *testing.T) {
	for file, guessed := range map[string]bool{
		"excludes = 1\ndata = '~/ww'": false, "broken [\ndata = '$HOME/ww' # mine\r\n": false, "broken [": true, "dtaa = '~/ww'": true,
	} {
		s, _, _ := resolve(t, file, nil)
		if s.DataGuessed != guessed || strings.HasSuffix(s.Data, "ww") == guessed {
			t.Errorf("%q: got %s, guessed: %t", file, s.Data, s.DataGuessed)
		}
	}
}
