package cli

import (
	"slices"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
)

// offers returns the completions of a command line, and then the directive.
func (u user) offers(line string) (words []string) {
	u.Helper()
	env := map[string]string{"HOME": u.home, "WHOWAITS_DATA": u.home + "/data"}
	args := strings.Split("__complete "+line, " ")
	var out, complaints strings.Builder
	if code := Run(u.Context(), args, World{Getenv: func(name string) string { return env[name] }, Stdout: &out, Stderr: &complaints}); code != 0 {
		u.Errorf("completing %q: exit code %d: %s", line, code, &complaints)
	}
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func TestCompletionWithNoDaemon(t *testing.T) {
	u := newUser(t)
	u.write(".config/whowaits/config.toml", "broken [")
	const agents = "claude codex gemini qwen opencode copilot pi cline :4"
	for line, want := range map[string]string{
		"setup ":                        agents,
		"history --client ":             agents,
		"serve --agent ":                agents,
		"serve --log-level ":            "debug info warn error :4",
		"service install --log-format ": "text json :4",
		"serve --notify-events ":        "ask finished failed runaway none :4",
		"serve --addr ":                 ":4",
		"serve --tls-key ":              ":0",
		"history --data ":               ":16",
		"export x --format ":            "md json html :4",
		"answer x ":                     "allow deny :4",
		"show ":                         ":36",
		"show x ":                       ":4",
		"status --format ":              ":4",
		"wait ":                         ":36",
		"doctor ":                       ":4",
	} {
		if got := strings.Join(u.offers(line), " "); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		u.run(nil, "completion "+shell, 0, shell+" completion", "__complete")
	}
	u.run(nil, "completion csh", 2, "one of bash")
}

func TestCompletionOfSessionIDs(t *testing.T) {
	u := newUser(t)
	const id = "899d5f1d-ad83-42ba-95f7-535098cf4189"
	for _, id := range []string{id, "odd $(id)"} {
		u.write(".claude/projects/-src-shop/"+id+".jsonl", agenttest.Line(agenttest.Object{
			"type": "user", "uuid": id, "sessionId": id, "cwd": "/src/shop", "timestamp": "2026-03-01T10:00:00Z",
			"message": agenttest.Object{"role": "user", "content": "Fix VAT"},
		}))
	}
	d := u.startDaemon()
	for deadline := time.Now().Add(time.Minute); !d.Hub.View().Progress.Complete && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	for line, want := range map[string]string{"show ": "98cf4189", "timeline --session 98": "98cf4189", "resume 899": id} {
		if got := u.offers(line); !slices.Equal(got, []string{want + "\tclaude: Fix VAT", ":36"}) {
			t.Errorf("%q offers %q, want %s", line, got, want)
		}
	}
}
