package doctor

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/ingest"
	"whowaits/internal/install/setup"
	"whowaits/internal/session"
)

// feed is a feed that only has a health.
type feed struct {
	agent.Feed
	name   string
	health agent.Health
}

func (f *feed) Name() string         { return f.name }
func (f *feed) Health() agent.Health { return f.health }

// silent is a parser that knows every record, and gives nothing.
type silent struct{}

func (silent) Parse(string, *session.Batch) {}

// patient is a made-up agent in an empty home.
type patient struct {
	agenttest.Home
	Doctor
	socket, calls *feed
}

func newPatient(t *testing.T) *patient {
	t.Helper()
	p := &patient{
		Home:   agenttest.NewHome(t),
		socket: &feed{name: "acme socket", health: agent.Health{State: agent.Absent, Detail: "no socket"}},
		calls:  &feed{name: "acme hooks", health: agent.Health{State: agent.Healthy}},
	}
	home := filepath.Join(p.Dir, ".acme")
	p.Doctor.Env = agent.Env{Home: p.Dir, Data: filepath.Join(p.Dir, "data"), Getenv: func(string) string { return "" }}
	p.Sources = []agent.Agent{{
		Name: "acme", Home: home, Feeds: []agent.Feed{p.socket, p.calls},
		Hooks: &agent.Hooks{File: filepath.Join(home, "settings.json"), Events: []string{"Stop"}},
		Logs: []agent.Log{{
			Root: filepath.Join(home, "logs"), Depth: 1,
			Match:     func(rel string) bool { return strings.HasSuffix(rel, ".jsonl") },
			Identify:  func(path, _ string) string { return path },
			NewParser: func(string, string) agent.Parser { return silent{} },
		}},
	}}
	return p
}

// expect examines the patient, and compares its checks as "name state".
func (p *patient) expect(found bool, want ...string) Source {
	p.T.Helper()
	report, err := p.Examine(p.T.Context())
	agenttest.Must(p.T, err)
	s := report.Sources[0]
	var got []string
	for _, check := range s.Checks {
		got = append(got, check.Name+" "+string(check.State))
	}
	if diff := cmp.Diff(want, got); diff != "" || s.Found != found {
		p.T.Fatalf("found %v; checks (-want +got):\n%s", s.Found, diff)
	}
	return s
}

func TestWithNoDaemonItLooksAtFiles(t *testing.T) {
	p := newPatient(t)
	if s := p.expect(false, "Transcripts absent", "Socket unchecked", "Hooks absent"); s.Checks[2].Fix != "" {
		t.Errorf("an agent that is not there needs no fix, got %q", s.Checks[2].Fix)
	}
	for _, name := range []string{"a.jsonl", "p/b.jsonl", "p/notes.txt", "p/too/deep.jsonl"} {
		p.Write(".acme/logs/"+name, "{}\n")
	}
	s := p.expect(true, "Transcripts ok", "Socket unchecked", "Hooks attention")
	if !strings.HasPrefix(s.Checks[0].Detail, "2 files") || !strings.Contains(s.Checks[2].Fix, "whowaits setup acme") {
		t.Errorf("checks: %+v", s.Checks)
	}

	root := p.Sources[0].Logs[0].Root
	agenttest.Must(t, os.RemoveAll(root))
	p.Write(".acme/logs", "a file where the folder should be")
	p.Write(".acme/settings.json", `{"key": secret}`)
	s = p.expect(true, "Transcripts attention", "Socket unchecked", "Hooks broken")
	if len(s.Skipped) != 1 || s.Skipped[0].Path != root || strings.Contains(s.Checks[2].Detail, "secret") {
		t.Errorf("want the folder skipped and no settings quoted, got %+v", s)
	}
}

func TestWithADaemonItAsksTheIndexAndTheFeeds(t *testing.T) {
	p := newPatient(t)
	health := ingest.Health{Client: "acme", Files: 1, LastRead: 1000, Locations: []ingest.Location{{Path: "/logs", Exists: true}}}
	p.Transcripts = func(context.Context) ([]ingest.Health, error) { return []ingest.Health{health}, nil }
	change, err := setup.Install(p.Sources[0], p.Doctor.Env.Data)
	agenttest.Must(t, err)
	agenttest.Must(t, change.Apply())
	p.expect(true, "Transcripts ok", "Socket absent", "Hooks attention") // their program is missing

	agenttest.Must(t, setup.CopyProgram(p.Doctor.Env.Data))
	p.calls.health.Spoke = 2500
	if s := p.expect(true, "Transcripts ok", "Socket absent", "Hooks ok"); s.Checks[0].SpokeAt != 1 || s.Checks[2].SpokeAt != 2.5 {
		t.Errorf("checks: %+v", s.Checks)
	}

	p.calls.health = agent.Health{State: agent.Broken, Detail: "cannot listen", Fix: "restart"}
	if s := p.expect(true, "Transcripts ok", "Socket absent", "Hooks broken"); s.Checks[2].Fix != "restart" {
		t.Errorf("checks: %+v", s.Checks)
	}
}
