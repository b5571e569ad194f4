package cli

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/agent/all"
	"whowaits/internal/config"
	"whowaits/internal/daemon"
	"whowaits/internal/session"
)

// acme is a made-up agent, with a prompt on each line of its transcripts.
func acme(env agent.Env) agent.Agent {
	home := env.Dir("ACME_HOME", ".acme")
	return agent.Agent{
		Name: "acme", Label: "Acme Coder", Home: home, ParserVersion: 1,
		Logs: []agent.Log{{
			Root:      filepath.Join(home, "chats"),
			Match:     func(rel string) bool { return strings.HasSuffix(rel, ".jsonl") },
			Identify:  func(path, _ string) string { return strings.TrimSuffix(filepath.Base(path), ".jsonl") },
			NewParser: func(string, string) agent.Parser { return &acmeParser{} },
		}},
		Hooks: &agent.Hooks{
			File: filepath.Join(home, "settings.json"), Events: []string{"UserPromptSubmit", "Stop"}, Timeout: 5,
			Translate: func(payload gjson.Result, _ *agent.Caller) agent.Event {
				_, event := agent.Tools{}.CommonEvent(payload)
				return event
			},
		},
		ACP: agent.ACP{Command: []string{"acme", "--acp"}, Install: "get acme"},
	}
}

type acmeParser struct{}

func (*acmeParser) Parse(line string, b *session.Batch) {
	b.Add(session.Message{Kind: session.Prompt, At: session.ParseTime(gjson.Get(line, "at").Str), Text: gjson.Get(line, "said").Str})
}

func TestAnAgentIsAddedInOnePlace(t *testing.T) {
	// A process reads the list once, so this test needs one of its own.
	if os.Getenv("TEST_WITH_ACME") == "" {
		alone := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "TEST_WITH_ACME=1")
		if out, err := alone.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	all.List = append(all.List, acme)

	u := newUser(t, "acme")
	u.write(".acme/chats/a1.jsonl", `{"at":"2026-03-01T10:00:00Z","said":"Polish the anvil"}`+"\n")
	u.run(nil, "setup --yes", 0, "Acme Coder: set up")
	agenttest.Equal(t, "its hooks", strings.Count(u.read(".acme/settings.json"), "hook acme"), 2)

	vars := map[string]string{"HOME": u.home, "WHOWAITS_DATA": filepath.Join(u.home, "data"), "WHOWAITS_ADDR": "127.0.0.1:0"}
	getenv, settings := func(name string) string { return vars[name] }, config.New()
	_, err := settings.Resolve(getenv)
	agenttest.Must(t, err)
	agenttest.Must(t, settings.CheckServe())
	d, err := daemon.Start(t.Context(), daemon.Options{Settings: settings, Env: agent.Env{Home: u.home, Getenv: getenv}})
	agenttest.Must(t, err)
	t.Cleanup(func() { agenttest.Must(t, d.Close()) })

	await := func(command, want string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if out := u.run(nil, command, 0); strings.Contains(out, want) {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%q never said %q:\n%s", command, want, out)
			}
		}
	}
	await("history", "Polish the anvil")
	u.run(nil, "history --client acme", 0, "Polish the anvil")
	agenttest.Equal(t, "another agent's filter", strings.Contains(u.run(nil, "history --client codex", 0), "anvil"), false)
	u.run(strings.NewReader(`{"hook_event_name":"UserPromptSubmit","session_id":"a1"}`), "hook acme", 0)
	await("--json", `"working"`)
	await("", "Polish the anvil") // the stored title follows the status
	u.run(nil, "", 0, "acme", "Polish the anvil")
	u.run(nil, "doctor", 0, "Acme Coder: ", "Transcripts: 1 file", "Hooks: installed")

	for path, query := range map[string]string{
		"/api/clients": `clients.#(name=="acme").label`, "/api/workspaces": `agents.#(install=="get acme").label`,
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.URL+path, nil)
		agenttest.Must(t, err)
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(u.read("data/token")))
		response, err := http.DefaultClient.Do(request)
		agenttest.Must(t, err)
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		agenttest.Equal(t, path, gjson.GetBytes(body, query).Str, "Acme Coder")
	}
}
