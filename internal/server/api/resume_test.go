package api

import (
	"strings"
	"testing"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

func TestRowsThatNoAgentHereCanResume(t *testing.T) {
	local := Local{MachineID: "here", Agents: []agent.Agent{{Name: "opencode", Resume: agent.ResumeFlag("--session")}}}
	for reason, change := range map[string]func(*session.Session){
		"another machine":   func(s *session.Session) { s.Machine.ID = "there" },
		"MCP":               func(s *session.Session) { s.ID = strings.Repeat("0f", 16) },
		"Herdr":             func(s *session.Session) { s.ID = "herdr-0f" },
		"no resume command": func(s *session.Session) { s.Client = "editor" },
		"no transcript":     func(s *session.Session) { s.Provisional = true },
	} {
		s := session.Session{ID: "ses_1", Machine: session.Machine{ID: "here"}, Messages: 1}
		s.Client, s.Directory = "opencode", t.TempDir()
		change(&s)
		if _, err := local.resumer(&s); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want a refusal that says %q", err, reason)
		}
	}
}

func TestAForkInWhichNothingWasSaidCanBeResumed(t *testing.T) {
	local := Local{Agents: []agent.Agent{{Name: "codex", Resume: agent.ResumeFlag("resume")}}}
	for _, c := range []struct {
		forkOf, hostedBy string
		want             bool
	}{{"parent", "", true}, {"", "", false}, {"parent", "codex", false}} {
		s := session.Session{ID: "s"}
		s.Client, s.Directory, s.DeclaredFork, s.HostedBy = "codex", t.TempDir(), c.forkOf, c.hostedBy
		if _, err := local.resumer(&s); (err == nil) != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
