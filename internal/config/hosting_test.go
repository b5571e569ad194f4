package config

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestFlagsAddToTheWorkspacesAndAgentsOfTheFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "..")
	s, faults, err := resolve(t, `prompt_deadline = "5m"
[[workspaces]]
path = "~/shop"
trusted = true
[[Workspaces]]
Path = "/not/mounted, yet"
[agents]
mine = "~/bin/agent --name 'a b'"
listed = ["agent", "c d"]
replaced = "old"`, nil, "--workspace", dir, "--define-agent", "replaced=new --x=1", "--agent", "npx some-agent")
	if err != nil || len(faults) > 0 {
		t.Fatal(faults, err)
	}
	h := s.Hosting
	want := []any{
		[]Workspace{{filepath.Clean(dir), true}, {filepath.Join(s.Home, "shop"), true}, {"/not/mounted, yet", false}},
		map[string][]string{
			"mine": {filepath.Join(s.Home, "bin/agent"), "--name", "a b"}, "listed": {"agent", "c d"},
			"replaced": {"new", "--x=1"}, "custom": {"npx", "some-agent"},
		},
		"custom", 5 * time.Minute,
	}
	if diff := cmp.Diff(want, []any{h.Workspaces, h.Agents, h.Agent, h.PromptDeadline}); diff != "" {
		t.Error(diff)
	}
}

func TestBadHostingSettingsNameTheCauseAndTheFix(t *testing.T) {
	for _, c := range [][3]string{
		{"workspaces = ['/a']", "", "write each as [[workspaces]]"},
		{"[[workspaces]]\npath = 'relative'", "", "not a full path"},
		{"[[workspaces]]\npath = '/a'\ntrusted = 'no'", "", "trusted = true or false"},
		{"[agents]\n'a b' = 'x'", "", "cannot name an agent"},
		{"[agents]\na = 7", "", "has no command"},
		{"idle_timeout = 30", "", `such as "90s"`},
		{"max_sessions = 0", "", "between 1 and"},
		{"", "--workspace=/no/such/folder", "is not a folder"},
		{"", "--define-agent=alone", "NAME=COMMAND"},
	} {
		if _, _, err := resolve(t, c[0], nil, c[1]); !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%q %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}
